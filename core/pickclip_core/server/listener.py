"""One port on 127.0.0.1, served on a thread of its own."""

import socket
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future

import anyio
import uvicorn
from anyio.abc import TaskGroup
from starlette.types import ASGIApp

from pickclip_core.server import connection

_DRAIN_SECONDS = 5


class Listener:
    def __init__(self, port: int, make_app: Callable[[TaskGroup], ASGIApp]) -> None:
        """Connections are accepted from here on. Raises OSError if the port is taken."""
        connection.allow_many()
        self._socket = _listen(port)
        self.port: int = self._socket.getsockname()[1]
        self._make_app = make_app
        self._built: Future[uvicorn.Server] = Future()
        self._thread = threading.Thread(target=anyio.run, args=(self._serve,), name="http", daemon=True)
        self._thread.start()
        self._server = self._built.result()

    def close(self) -> None:
        """Stop accepting; calls in flight get a few seconds to finish."""
        self._server.should_exit = True

    def wait(self) -> None:
        self._thread.join(_DRAIN_SECONDS + 1)

    async def _serve(self) -> None:
        async with anyio.create_task_group() as tasks:
            try:
                server = _server(self._make_app(tasks))
            except Exception as error:  # else the port would take connections and never answer
                self._socket.close()
                self._built.set_exception(error)
                return
            self._built.set_result(server)
            await server.serve([self._socket])
            tasks.cancel_scope.cancel()


def _server(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        interface="asgi3",
        lifespan="off",
        http=connection.Connection,
        ws="none",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=_DRAIN_SECONDS,
    )
    return uvicorn.Server(config)


def _listen(port: int) -> socket.socket:
    # asyncio sets TCP_NODELAY only where the protocol is named; without it each kept-alive call takes 40 ms.
    server = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        if sys.platform == "win32":
            server.setsockopt(socket.SOL_SOCKET, socket.SO_EXCLUSIVEADDRUSE, 1)
        else:
            server.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        server.bind(("127.0.0.1", port))
        server.listen(socket.SOMAXCONN)
    except OSError:
        server.close()
        raise
    return server
