"""One HTTP connection. uvicorn alone waits for ever on a client that stops half way, or that never reads."""

import asyncio
import contextlib
import sys

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

PATIENCE_SECONDS = 10
"""For a whole request to arrive, and for a reply to be taken. The time that a tool takes does not count."""
CROWD = 256
CROWDED_PATIENCE_SECONDS = 2
_DESCRIPTORS = 8192


class Connection(H11Protocol):
    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        # Counted in ticks, not read off a clock, so that a busy daemon does not blame its clients.
        self._seconds_waited = 0
        self._next_tick = self.loop.call_later(1, self._tick)

    def connection_lost(self, exc: Exception | None) -> None:
        self._next_tick.cancel()
        super().connection_lost(exc)

    def on_response_complete(self) -> None:
        self._seconds_waited = 0
        super().on_response_complete()

    def _tick(self) -> None:
        # Between requests uvicorn's own timer runs, and clients that reuse a connection count on its length.
        is_sending = self.conn.their_state in (h11.IDLE, h11.SEND_BODY) and not self.timeout_keep_alive_task
        is_clients_turn = is_sending or self.transport.get_write_buffer_size()
        self._seconds_waited = self._seconds_waited + 1 if is_clients_turn else 0
        if self._seconds_waited >= (CROWDED_PATIENCE_SECONDS if len(self.connections) > CROWD else PATIENCE_SECONDS):
            self.transport.abort()  # close() would wait for the client to read
        else:
            self._next_tick = self.loop.call_later(1, self._tick)


def allow_many() -> None:
    """macOS starts a process with 256 descriptors: idle connections could leave none for the history."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _DESCRIPTORS if hard == resource.RLIM_INFINITY else min(hard, _DESCRIPTORS)
        if 0 <= soft < wanted:
            with contextlib.suppress(OSError, ValueError):  # the kernel may have a lower ceiling of its own
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
