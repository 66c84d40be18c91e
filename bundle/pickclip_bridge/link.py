"""One worker's connection to the daemon, kept from one call to the next while they come in quick succession."""

import socket
import time

from pickclip_bridge import discovery
from pickclip_bridge.connect import connect
from pickclip_bridge.discovery import Discovery
from pickclip_bridge.home import Layout
from pickclip_bridge.locks import is_held

IDLE_SECONDS = 2.0
"""Well short of the 5 s after which uvicorn hangs up: a write that crossed with that could not be sent again."""


class Link:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._kept: tuple[socket.socket, Discovery] | None = None
        self._expiry = 0.0

    def take(self, *, may_start: bool) -> tuple[socket.socket, Discovery]:
        """A connection for the caller to close, or to hand to `keep`."""
        if self._kept and self._is_good(*self._kept):
            kept, self._kept = self._kept, None
            return kept
        self.close()
        return connect(self._layout, may_start=may_start)

    def keep(self, connection: socket.socket, found: Discovery) -> None:
        self._kept = connection, found
        self._expiry = time.monotonic() + IDLE_SECONDS

    def close(self) -> None:
        if self._kept:
            self._kept[0].close()
            self._kept = None

    def _is_good(self, connection: socket.socket, found: Discovery) -> bool:
        # A daemon that is about to stop or move changes its files before it hangs up.
        return (
            time.monotonic() < self._expiry
            and is_held(self._layout.serving_lock)
            and discovery.read(self._layout) == found
            and _is_open_and_quiet(connection)
        )


def _is_open_and_quiet(connection: socket.socket) -> bool:
    connection.setblocking(False)
    try:
        connection.recv(1)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
