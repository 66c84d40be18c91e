"""The model's process, as its parent sees it."""

from typing import Any

from pickclip_core.errors import PickclipError
from pickclip_core.history.meaning import model
from pickclip_core.storage.home import Home
from pickclip_core.system import children
from pickclip_core.system.worker import Worker

IDLE_SECONDS = 120.0
HANG_SECONDS = 60.0


class Child:
    def __init__(self, home: Home) -> None:
        self._command = children.python(f"{__package__}.worker", str(home.root))
        self._worker = Worker()

    def ask(self, request: dict[str, Any], *, wait: float = -1) -> list[Any]:
        """`wait` is how many seconds another's request may keep this one from starting."""
        try:
            with self._worker.turn(wait):
                reply = self._worker.ask(self._command, request, timeout=HANG_SECONDS, idle=IDLE_SECONDS)
        except TimeoutError:
            raise PickclipError("The model for search by meaning is busy.") from None
        if "answer" in reply:
            return list(reply["answer"])
        raise PickclipError(f"The model for search by meaning failed: {reply['failure'].rstrip('.')}.", model.INSTALL)

    def end(self) -> None:
        self._worker.end()
