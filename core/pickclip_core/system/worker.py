"""A child that holds a model: started when it is needed, and ended when it is idle, fails or hangs."""

import contextlib
import json
import subprocess
import threading
from collections.abc import Callable, Iterator
from typing import Any

from pickclip_core.system import children


class Worker:
    """It takes a JSON request a line, and gives a JSON reply a line. A reply with the key "failure" is its last."""

    def __init__(self) -> None:
        self._turn = threading.RLock()
        self._process: subprocess.Popen[bytes] | None = None
        self._timer: threading.Timer | None = None

    @contextlib.contextmanager
    def turn(self, wait: float = -1) -> Iterator[None]:
        """Raises TimeoutError if another thread keeps the worker for `wait` seconds."""
        if not self._turn.acquire(timeout=wait):
            raise TimeoutError
        try:
            yield
        finally:
            self._turn.release()

    def ask(self, command: list[str], request: dict[str, Any], *, timeout: float, idle: float) -> dict[str, Any]:
        """It is killed if it takes `timeout` seconds, and ended `idle` seconds after its reply."""
        with self.turn():
            if not self._process or self._process.args != command or self._process.poll() is not None:
                self.end()
                self._process = children.start(command)
            assert self._process.stdin and self._process.stdout
            self._after(timeout, self._process.kill)
            reply = {"failure": "its process ended or hung"}
            try:
                with contextlib.suppress(OSError, ValueError):
                    self._process.stdin.write(json.dumps(request).encode() + b"\n")
                    self._process.stdin.flush()
                    reply = json.loads(self._process.stdout.readline())
            finally:
                if "failure" in reply:
                    self.end()
                else:
                    self._after(idle, self.end)
            return reply

    def end(self) -> None:
        with self.turn():
            if self._process:
                with contextlib.suppress(OSError), self._process:
                    self._process.kill()
            self._process = None

    def _after(self, seconds: float, action: Callable[[], None]) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(seconds, action)
        self._timer.daemon = True
        self._timer.start()
