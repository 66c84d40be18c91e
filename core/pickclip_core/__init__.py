"""The daemon, the clipboard history and the `pickclip` command."""
