"""How much history is kept."""

import contextlib
import time

from pickclip_core.history import erasing, skip_marker
from pickclip_core.history.store import History, open_history
from pickclip_core.settings import MAX_BYTES, MAX_CLIPS, MAX_DAYS, Settings
from pickclip_core.storage.database import empty_journal, transaction
from pickclip_core.storage.home import Home

LIMITS = (MAX_CLIPS, MAX_BYTES, MAX_DAYS)


def trim(history: History, settings: Settings) -> int:
    """Delete the oldest unpinned clips beyond the limits, and count them. The newest clip stays, however large."""
    last = _last_beyond_limits(history, settings)
    return 0 if last is None else erasing.remove(history, "NOT pinned AND seq <= ?", last)


def count_beyond_limits(history: History, settings: Settings) -> int:
    """How many clips `sweep` would delete."""
    before = time.time() - days * 86400 if (days := settings[MAX_DAYS]) else None
    sql = "SELECT count(*) FROM clips WHERE NOT pinned AND (seq <= ? OR copied_at < ?)"
    return int(history.db.execute(sql, (_last_beyond_limits(history, settings), before)).get)


def _last_beyond_limits(history: History, settings: Settings) -> int | None:
    last, most_clips, most_bytes = None, settings[MAX_CLIPS], settings[MAX_BYTES]
    oldest = "SELECT seq, size FROM clips WHERE NOT pinned AND seq < (SELECT max(seq) FROM clips) ORDER BY seq"
    with transaction(history.db, write=False), contextlib.closing(history.db.execute(oldest)) as rows:
        clips, size = history.unpinned_totals()
        while (clips > most_clips or size > most_bytes) and (row := rows.fetchone()):
            last, clips, size = row[0], clips - 1, size - row[1]
    return last


def sweep(home: Home, settings: Settings) -> int:
    """Apply every limit, also when nothing is being copied. Gives the number of clips that went."""
    with open_history(home) as history:
        newest, count = history.recent(1), trim(history, settings)
        if days := settings[MAX_DAYS]:
            count += erasing.remove(history, "NOT pinned AND copied_at < ?", time.time() - days * 86400)
        if newest and not history.find(newest[0].id):
            skip_marker.note(home)
        if history.db.execute("SELECT 1 FROM gone LIMIT 1").get:  # also those that new copies have pushed out
            erasing.wipe(history)
        else:
            empty_journal(history.db)
    return count
