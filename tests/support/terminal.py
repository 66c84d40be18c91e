"""A real terminal, tmux, that a test types into and reads the screen of."""

import contextlib
import tempfile

from tests.support.programs import need
from tests.support.user import eventually


class Terminal:
    def __init__(self, user, socket):
        self._user, self._socket = user, socket

    def tmux(self, *words):
        return self._user.run(need("tmux"), "-u", "-f", "/dev/null", "-S", self._socket, *words).stdout

    def type(self, text):
        self.tmux("send-keys", "-l", text)

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def screen(self):
        return self.tmux("capture-pane", "-p")

    def wait_for(self, text):
        """The screen, once it shows `text`."""
        try:
            return eventually(lambda: text in (screen := self.screen()) and screen)
        except AssertionError:
            raise AssertionError(f"{text!r} never appeared:\n{self.screen()}") from None


@contextlib.contextmanager
def terminal(user, *command):
    """Runs `command` at 80 by 24, and prints `exit STATUS` after it."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # a socket's path must be short
        opened = Terminal(user, f"{folder}/tmux")
        shell = ["/bin/sh", "-c", 'LANG=C.UTF-8 "$@"; echo "exit $?"; exec cat', "sh"]
        opened.tmux("new-session", "-d", "-x", "80", "-y", "24", *shell, *command)
        try:
            yield opened
        finally:
            opened.tmux("kill-server")
