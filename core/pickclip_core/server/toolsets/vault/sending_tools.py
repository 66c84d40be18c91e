"""The tools that preview and send a saved request, and read what was sent."""

from pickclip_core.server.toolsets.declaration import Tool

TOOLS: tuple[Tool, ...] = ()
