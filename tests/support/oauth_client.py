"""A program around the SDK's OAuth client. Arguments: an MCP address, a client name and the SDK's protocol mode.

It prints the address that it wants a browser to open, and once signed in, what it could do, as JSON.
"""

import json
import sys

import anyio
import httpx2
from mcp import Client
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client


async def show(address):
    print(address, flush=True)


async def main(url, name, mode):
    async with (
        httpx2.AsyncClient(auth=BrowserAuth(name, open_url=show), timeout=60) as http,
        Client(streamable_http_client(url, http_client=http), mode=mode) as client,
    ):
        tools = [tool.name for tool in (await client.list_tools()).tools]
        saved = await client.call_tool("save_item", {"text": "from afar", "kind": "note"})
        print(json.dumps({"tools": tools, "failed": saved.is_error}))


if __name__ == "__main__":
    anyio.run(main, *sys.argv[1:])
