"""Each toolset, declared once. `mcp_app` serves a declaration; the extension's manifest lists one."""
