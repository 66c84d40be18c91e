"""The loop that owns the main thread: it follows the clipboard, and serves other threads' reads and writes."""

import contextlib
import logging
import queue
import threading
import uuid
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, TypeVar

from pickclip_core.clipboard.backend import MAX_TEXT_BYTES, Backend, Content, DesktopLostError, Offer, Text
from pickclip_core.errors import PickclipError, explained

log = logging.getLogger(__name__)
T = TypeVar("T")

_CALL_SECONDS = 15
_RETRY_SECONDS = 1
_IDLE_SECONDS = 5


@dataclass(frozen=True)
class Copy:
    """What is on the clipboard."""

    content: Content | None = None
    source_app: str | None = None
    note: str | None = None
    """Why AI tools do not get this copy, if they do not."""
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    """New at each copy, also of the same content, so that it tells whether the person has copied since."""


class Listener(Protocol):
    """`found` is true of a copy that was there before we started to watch."""

    def examine(self, offer: Offer, *, found: bool) -> Copy: ...

    def record(self, copy: Copy, *, found: bool) -> None: ...


class Clipboard:
    def __init__(self, open_backend: Callable[[], Backend], listener: Listener) -> None:
        self.problem: str | None = None
        """Why the desktop cannot be reached just now."""
        self._open_backend = open_backend
        self._listener = listener
        self._backend: Backend | None = None
        self._current = Copy()
        self._unsaved: Copy | None = None
        self._just_opened = False
        self._calls: queue.SimpleQueue[tuple[Callable[[Backend], Any], Future[Any]]] = queue.SimpleQueue()
        self._stopping = threading.Event()

    def connect(self) -> None:
        """Try to reach the desktop. `run` does so too; a first try beforehand makes `problem` true from the start."""
        try:
            self._backend = self._open_backend()
        except DesktopLostError as error:
            self._lose(error)
        else:
            self.problem, self._just_opened = None, True

    def run(self) -> None:
        while not self._stopping.is_set():
            if self._backend is None:
                self._stopping.wait(_RETRY_SECONDS)
                self.connect()
            else:
                try:
                    self._follow(self._backend, _IDLE_SECONDS if self._calls.empty() else 0)
                except DesktopLostError as error:
                    self._lose(error)
            if not self._calls.empty():
                self._serve(*self._calls.get())
        if self._backend:
            self._backend.close()

    def stop(self) -> None:
        self._stopping.set()
        self._wake()

    def current(self) -> Copy:
        return self._call(lambda backend: self._current)

    def write(
        self, content: Content, source_app: str | None, *, concealed: bool = False, replacing: str | None = None
    ) -> bool:
        """Record `content` and put it on the clipboard; with `replacing`, only if that copy's id is current."""
        if isinstance(content, Text) and (size := len(content.text.encode())) > MAX_TEXT_BYTES:
            raise PickclipError(f"The text is too large: {size:,} bytes, where a clip holds {MAX_TEXT_BYTES:,}.")

        def write(backend: Backend) -> bool:
            if replacing is not None and replacing != self._current.id:
                return False
            judged = self._listener.examine(Offer(lambda: content, source_app, concealed), found=False)
            copy = Copy(content, source_app, judged.note)
            self._listener.record(judged, found=False)
            backend.write(content, concealed=concealed)
            self._current = copy
            return True

        return self._call(write)

    def _follow(self, backend: Backend, timeout: float) -> None:
        offer = backend.next_offer(timeout)
        found, self._just_opened = self._just_opened, False
        if offer is None:
            self._record_late()
            return
        examined = None
        try:
            self._current = Copy(note="Pickclip could not read the current copy.")
            self._current = examined = self._listener.examine(offer, found=found)
            self._listener.record(self._current, found=found)
        except DesktopLostError:
            raise
        except (PickclipError, OSError) as error:
            log.error("A copy was not recorded: %s", error)
            self._current = replace(self._current, note=f"The current copy was not recorded. {explained(error)}")
            self._unsaved = examined
        except Exception:  # one strange copy must not end the recording
            log.exception("A copy was not recorded")

    def _record_late(self) -> None:
        """A copy that met a full disk, say, is saved once that is over, if it is still the current one."""
        if self._unsaved and self._unsaved.id == self._current.id:
            try:
                self._listener.record(self._unsaved, found=True)
            except Exception:  # the first failure is in the log, and none may end the loop
                return
            self._current = self._unsaved
        self._unsaved = None

    def _call(self, work: Callable[[Backend], T]) -> T:
        future: Future[T] = Future()
        self._calls.put((work, future))
        self._wake()
        try:
            return future.result(_CALL_SECONDS)
        except TimeoutError as error:
            future.cancel()
            raise PickclipError(
                "The desktop's clipboard does not answer.", "Try again, or run `pickclip-setup doctor`."
            ) from error

    def _serve(self, work: Callable[[Backend], T], future: Future[T]) -> None:
        if not future.set_running_or_notify_cancel():
            return
        try:
            if self._backend is None:
                raise DesktopLostError(self.problem or "", "Pickclip keeps trying; `pickclip-setup doctor` says more.")
            self._follow(self._backend, 0)
            future.set_result(work(self._backend))
        except Exception as error:
            if isinstance(error, DesktopLostError) and self._backend:
                self._lose(error)
            future.set_exception(error)

    def _wake(self) -> None:
        if backend := self._backend:
            with contextlib.suppress(OSError):  # it is being closed, and the loop is awake
                backend.wake()

    def _lose(self, error: DesktopLostError) -> None:
        if self.problem is None:
            log.warning("No desktop: %s", error)
        backend, self._backend, self._current, self.problem = self._backend, None, Copy(), error.cause
        if backend:
            backend.close()
