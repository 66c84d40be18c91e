"""Asking the app behind a copy for its data, which it writes into a pipe."""

import os
import time

from pickclip_core.clipboard.backend import READ_TIMEOUT, UnreadableCopyError
from pickclip_core.clipboard.formats import replaced, too_large
from pickclip_core.clipboard.wayland.connection import Connection
from pickclip_core.clipboard.wayland.control import RECEIVE, Device, Selection

TRANSFER_TIMEOUT = 30.0
"""Seconds for a whole transfer, however steadily it trickles in."""


def fetch(connection: Connection, device: Device, selection: Selection, mime_type: str, limit: int) -> bytes:
    def is_replaced() -> bool:
        return device.latest is not selection

    if is_replaced():
        raise replaced()
    data = bytearray()
    readable, writable = os.pipe()
    with open(readable, "rb", buffering=0) as pipe:
        try:
            connection.send(selection.offer, RECEIVE, mime_type, fd=writable)
        finally:
            os.close(writable)
        deadline = time.monotonic() + TRANSFER_TIMEOUT
        while True:
            now = time.monotonic()
            if now > deadline or not connection.wait(is_replaced, now + READ_TIMEOUT, readable=readable):
                raise UnreadableCopyError("The app that made the copy does not answer.", "Copy it again.")
            if is_replaced() or not (chunk := pipe.read(1 << 16)):
                break
            data += chunk
            if len(data) > limit:
                raise too_large(limit)
    # The pipe also ends when the app quits halfway, and an app may answer with what it has copied since.
    connection.catch_up()
    if is_replaced():
        raise replaced()
    return bytes(data)
