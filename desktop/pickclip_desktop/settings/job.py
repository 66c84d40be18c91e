"""What a button starts, with its progress and its outcome in the note beside it."""

from collections.abc import Callable
from typing import TypeVar

from pickclip_core.errors import PickclipError
from pickclip_desktop import background
from pickclip_desktop.settings.widgets import Note

T = TypeVar("T")


class Job:
    """A second press is ignored while it runs. Disabling the button instead would take the keyboard's focus away."""

    def __init__(self, note: Note, afterwards: Callable[[], object] = lambda: None) -> None:
        self._note = note
        self._afterwards = afterwards
        self._is_busy = False

    def run(self, doing: str, work: Callable[[], T], words: Callable[[T], str] = str) -> None:
        """`words` gets the result on the main thread, and returns what to say."""
        if not self._is_busy:
            self._is_busy = True
            self._note.say(doing)
            background.run(self._note, work, lambda result: self._end(words(result), "faint"), self._fail)

    def _fail(self, error: PickclipError) -> None:
        self._end(str(error), "error")

    def _end(self, text: str, role: str) -> None:
        self._is_busy = False
        self._note.say(text, role)
        self._afterwards()
