"""Deleting clips so that nothing of them stays in the files."""

import contextlib
import json
import time
from collections.abc import Sequence

import apsw

from pickclip_core.history import last_result, skip_marker
from pickclip_core.history.schema import ENDED_HERE
from pickclip_core.history.search import index
from pickclip_core.history.store import History, open_history
from pickclip_core.storage import wiping
from pickclip_core.storage.home import Home


def erase(home: Home, clip_ids: Sequence[str]) -> str | None:
    """Gives a warning if traces may be left."""
    return _erase(home, "id IN (SELECT value FROM json_each(?))", json.dumps(clip_ids))[1]


def erase_all(home: Home, *, keep_pinned: bool, asked_at: float) -> tuple[int, str | None]:
    """All but what has been copied since `asked_at`. Gives their number, and a warning if traces may be left."""
    with open_history(home) as history, contextlib.suppress(apsw.FullError, apsw.IOError):
        last_result.forget(history)  # it may have come of piped text, which is no clip
        # What the limits have removed here leaves the sync folder too, and stays on the other computers.
        left_over = "clip_id IS NULL AND NOT ended AND coalesce(file, fingerprint) IS NOT NULL"
        history.db.execute(f"UPDATE aliases SET is_due = TRUE, fingerprint = NULL WHERE {left_over}")
    where = "NOT (pinned AND ?) AND copied_at NOT BETWEEN ? AND ?"
    return _erase(home, where, keep_pinned, asked_at, time.time() + 60)  # an imported clip's time may lie ahead


def remove(history: History, where: str, *values: float | str, everywhere: bool = False) -> int:
    """Delete these clips and their files, and give their room back. Traces stay until `wipe`."""
    with wiping.shrinking(history.db):
        if everywhere:
            theirs = f"NOT ended AND clip_id IN (SELECT id FROM clips WHERE {where})"
            history.db.execute(f"UPDATE aliases SET ended = {ENDED_HERE}, is_due = TRUE WHERE {theirs}", values)
        history.db.execute(f"DELETE FROM clips WHERE {where}", values)
        count = history.db.changes()
    with history.transaction():
        history.bodies.remove_unused_files()
    return count


def wipe(history: History) -> str | None:
    """Gives a warning if traces may be left."""
    try:
        is_purged = index.purge(history)
        if wiping.wipe(history.db) and is_purged:
            return None
        cause = "another program is reading it"
    except (apsw.BusyError, apsw.FullError, apsw.IOError) as error:
        cause = str(error)
    return f"Traces may remain in {history.db.filename}: {cause}. The next deletion removes them."


def _erase(home: Home, where: str, *values: float | str) -> tuple[int, str | None]:
    with open_history(home) as history:
        skip_marker.note(home)  # any clip may be the current copy: an import, for one, can put others above it
        try:
            count = remove(history, where, *values, everywhere=True)
        except (apsw.FullError, apsw.IOError):  # the index and their files must go first, to make room for the journal
            index.INDEX.remove(home)
            with history.transaction():
                ids = list(history.db.execute(f"SELECT id FROM clips WHERE {where}", values))
                history.bodies.remove_files(clip_id for (clip_id,) in ids)
            history.db.pragma("wal_checkpoint", "TRUNCATE")
            count = remove(history, where, *values, everywhere=True)
        return count, wipe(history)
