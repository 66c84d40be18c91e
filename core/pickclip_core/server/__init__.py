"""The daemon: its HTTP listener, the guard and the MCP toolsets."""
