"""Edits to a client's config that keep every other byte: text in, text out, no I/O."""
