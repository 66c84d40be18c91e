"""Decides which copies are read, and puts those into the history."""

import contextlib
import logging

from pickclip_core.clipboard.backend import Offer, UnreadableCopyError
from pickclip_core.clipboard.watch import Copy
from pickclip_core.database import DamagedDatabaseError
from pickclip_core.history.schema import HISTORY
from pickclip_core.history.store import open_history
from pickclip_core.home import Home

log = logging.getLogger(__name__)


class Recorder:
    """Used on the clipboard's thread alone."""

    def __init__(self, home: Home) -> None:
        self._home = home
        # SQLite checkpoints and syncs when its last connection closes: holding one open keeps a copy's cost low.
        self._held = contextlib.ExitStack()
        try:
            self._held.enter_context(HISTORY.open(home))
        except DamagedDatabaseError:
            self._start_afresh()

    def examine(self, offer: Offer, *, found: bool) -> Copy:
        if offer.concealed:
            return Copy(note="The current copy is marked as a secret, so Pickclip has not read it.")
        try:
            return Copy(offer.read(), offer.source_app)
        except UnreadableCopyError as error:
            log.warning("A copy was passed over: %s", error)
            return Copy(note=f"Pickclip could not read the current copy. {error}")

    def record(self, copy: Copy, *, found: bool) -> None:
        try:
            self._add(copy, found)
        except DamagedDatabaseError:
            self._start_afresh()
            self._add(copy, found)

    def close(self) -> None:
        self._held.close()

    def _add(self, copy: Copy, found: bool) -> None:
        if copy.content is None or copy.note:
            return
        with open_history(self._home) as history:
            if not (found and history.matching(copy.content)):
                history.add(copy.content, copy.source_app)

    def _start_afresh(self) -> None:
        self._held.close()
        log.error("The history was damaged, and is set aside as %s", HISTORY.set_aside(self._home))
        self._held.enter_context(HISTORY.open(self._home))
