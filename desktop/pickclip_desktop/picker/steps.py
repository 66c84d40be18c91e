"""Keys take effect in the order in which they were typed, each once the search or the work before it has ended."""

from collections import deque
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QObject

from pickclip_core.errors import PickclipError
from pickclip_desktop import background

T = TypeVar("T")


class Steps:
    def __init__(self, owner: QObject, finding: background.Latest, failed: background.Failed) -> None:
        self._owner, self._finding, self._failed = owner, finding, failed
        self._waiting: deque[Callable[[], object]] = deque()
        self._work: object = None

    @property
    def is_busy(self) -> bool:
        return self._finding.is_busy or self._work is not None

    @property
    def is_behind(self) -> bool:
        """Whether even a letter must wait. It need not for a search, which it replaces."""
        return bool(self._waiting or self._work)

    def add(self, step: Callable[[], object]) -> None:
        self._waiting.append(step)
        self.take()

    def take(self) -> None:
        while self._waiting and not self.is_busy:
            self._waiting.popleft()()

    def drop(self) -> None:
        """Forget the steps that wait, and give up on the answer of the work that is under way."""
        self._waiting.clear()
        self._work = None

    def work(self, work: Callable[[], T], done: Callable[[T], object]) -> None:
        def succeed(result: T) -> None:
            if self.waits_for(work):
                self._work = None
                done(result)
                self.take()

        def fail(error: PickclipError) -> None:
            if self.waits_for(work):
                self.drop()
                self._failed(error)

        self._work = work
        background.run(self._owner, work, succeed, fail)

    def waits_for(self, work: Callable[[], object]) -> bool:
        return self._work is work
