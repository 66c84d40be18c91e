"""`mcp.json`, which tells local programs where the MCP server is."""

import json

from pickclip_bridge.home import ENDPOINTS, Layout

HOST = "127.0.0.1"


class Discovery:
    """`pid` is None in a file that another program wrote."""

    def __init__(self, port: int, token: str, pid: int | None) -> None:
        self.port = port
        self.token = token
        self.pid = pid

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.port}{ENDPOINTS['clipboard']}"

    def encode(self) -> bytes:
        fields = {"port": self.port, "token": self.token, "url": self.url, "pid": self.pid}
        return json.dumps(fields, indent=2).encode() + b"\n"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Discovery) and vars(self) == vars(other)


def read(layout: Layout) -> Discovery | None:
    """None if the file is missing or malformed. Its `url` is ignored: the token goes to loopback alone."""
    try:
        with open(layout.discovery, "rb") as file:
            fields = json.load(file)
    except (OSError, ValueError, RecursionError):
        return None
    if not isinstance(fields, dict):
        return None
    port, token, pid = fields.get("port"), fields.get("token"), fields.get("pid")
    if type(port) is not int or not 0 < port < 65536:
        return None
    if not (isinstance(token, str) and token and token.isascii() and token.isprintable()):  # it goes into a header
        return None
    return Discovery(port, token, pid if type(pid) is int else None)
