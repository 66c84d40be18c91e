"""Text actions: the built-in ones, the person's own, and what runs them."""
