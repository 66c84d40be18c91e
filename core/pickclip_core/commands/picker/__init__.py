"""The full-screen picker of `pickclip pick`."""
