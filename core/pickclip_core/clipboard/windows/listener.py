"""Our window. It has a thread of its own, because other programs wait for the clipboard's owner to take messages."""

import ctypes
import queue
import threading
from collections.abc import Callable
from ctypes.wintypes import MSG

from pickclip_core.clipboard.backend import DesktopLostError
from pickclip_core.clipboard.windows.api import message_window, user32

_WM_CLOSE, _WM_CLIPBOARDUPDATE = 0x10, 0x31D


class Listener:
    def __init__(self, on_change: Callable[[], None]) -> None:
        created: queue.SimpleQueue[int | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=_listen, args=(created, on_change), daemon=True)
        self._thread.start()
        if not (window := created.get()):
            raise DesktopLostError(
                "This session has no clipboard.", "Run `pickclip-setup agent restart` from the Windows desktop."
            )
        self.window = window

    def close(self) -> None:
        if self._thread.is_alive() and user32.PostMessageW(self.window, _WM_CLOSE, 0, 0):
            self._thread.join()


def _listen(created: queue.SimpleQueue[int | None], on_change: Callable[[], None]) -> None:
    window = message_window()
    listening = window and user32.AddClipboardFormatListener(window)
    created.put(window if listening else None)
    message = MSG()
    while listening and user32.GetMessageW(ctypes.byref(message), None, 0, 0) > 0 and message.message != _WM_CLOSE:
        if message.message == _WM_CLIPBOARDUPDATE:
            on_change()
        else:
            user32.DispatchMessageW(ctypes.byref(message))
    user32.DestroyWindow(window)
