"""A vault as a folder of Markdown files, laid out as massCode lays out its own."""
