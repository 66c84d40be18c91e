"""The app's side of the settings. They are a process of their own, since a process keeps what it has imported."""

import contextlib
import json
import logging
import subprocess

from PySide6.QtCore import QObject

from pickclip_core.system import children
from pickclip_desktop import background
from pickclip_desktop.session import Session

log = logging.getLogger(__name__)


class SettingsProcess(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._child: subprocess.Popen[bytes] | None = None
        session.problem_changed.connect(lambda: self._tell(open=False))

    def open(self) -> None:
        if self._child is None or self._child.poll() is not None:
            command = children.python("pickclip_desktop.settings", str(self._session.home.root))
            self._child = child = children.start(command, bufsize=0, stdout=subprocess.DEVNULL)
            background.run(self, child.wait, _note_end, lambda error: None)
        self._tell(open=True)

    def _tell(self, *, open: bool) -> None:
        if self._child and self._child.stdin:
            line = json.dumps({"open": open, "hotkeyProblem": self._session.hotkey_problem})
            with contextlib.suppress(OSError):  # it has ended
                self._child.stdin.write(f"{line}\n".encode())


def _note_end(status: int) -> None:
    if status:
        log.error("The settings ended with status %s", status)
