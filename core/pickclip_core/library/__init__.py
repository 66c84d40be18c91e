"""The library: links, notes and todos saved for later, with tags and lists."""
