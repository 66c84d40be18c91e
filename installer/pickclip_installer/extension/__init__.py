"""The .mcpb extension: building it, finding it in an app, and handing it to one."""
