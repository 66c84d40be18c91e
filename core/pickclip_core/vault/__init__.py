"""The vault: snippets, notes and saved HTTP requests."""
