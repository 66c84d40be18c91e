"""Leaving no byte of deleted rows in a database, without rewriting it and without needing room on the disk.

`secure_delete` zeroes a row where it lies, and every page that is freed. It misses the copy that stays behind when
SQLite moves a row to another page. Such a copy lies in a b-tree page's unallocated region, between the cell pointers
and the cells (section 1.6 of SQLite's file format), which SQLite never reads. So we zero that region of every page.
"""

import contextlib
import os
import shutil
import struct
import time
from collections.abc import Iterator

import apsw

from pickclip_core.storage.database import transaction
from pickclip_core.storage.home import Home

RESERVE_BYTES = 2 << 20
_TRIES = 50
_TREE_ROLES = (1, 5)
_HEADER_BYTES = {2: 12, 5: 12, 10: 8, 13: 8}
"""By the kind of b-tree page."""


def wipe(connection: apsw.Connection) -> bool:
    """False if a reader keeps the journal, and with it the deleted rows, alive."""
    for _ in range(_TRIES):
        is_blocked, _, _ = connection.pragma("wal_checkpoint", "TRUNCATE")
        if is_blocked and connection.pragma("wal_checkpoint", "PASSIVE")[1] >= 0:  # -1 is another's checkpoint
            return False
        with transaction(connection):
            if not os.path.getsize(connection.filename_wal):  # or somebody has written since the checkpoint
                _zero_unallocated(connection)
                connection.release_memory()  # its own cached pages still hold what was zeroed
                # Any commit makes other connections drop their cached pages, which they could write back.
                connection.pragma("user_version", connection.pragma("user_version"))
                return True
        time.sleep(0.01)
    return False


@contextlib.contextmanager
def shrinking(connection: apsw.Connection) -> Iterator[None]:
    """A transaction that gives freed pages back to the disk. Held in memory, they never reach the journal."""
    connection.pragma("cache_spill", False)
    try:
        with transaction(connection):
            yield
            connection.execute("PRAGMA incremental_vacuum").fetchall()
    finally:
        connection.pragma("cache_spill", True)
        connection.release_memory()


def keep_reserve(home: Home) -> None:
    """Deleting needs a little room for the journal, so a file holds that much back."""
    reserve = home.private / "reserve"
    with contextlib.suppress(OSError):
        if not reserve.exists() and not is_short_of_room(home):
            reserve.touch(0o600)
            reserve.write_bytes(os.urandom(RESERVE_BYTES))  # zeros take no room on a disk that compresses


@contextlib.contextmanager
def using_reserve(home: Home) -> Iterator[None]:
    with contextlib.suppress(OSError):
        if is_short_of_room(home):
            (home.private / "reserve").unlink()
    try:
        yield
    finally:
        keep_reserve(home)


def is_short_of_room(home: Home, wanted: int = RESERVE_BYTES) -> bool:
    return shutil.disk_usage(home.private).free < wanted


def _zero_unallocated(connection: apsw.Connection) -> None:
    # Through SQLite's own file layer: closing a plain descriptor would drop this process's locks on the file.
    file = apsw.VFSFile("", connection.filename, [apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_MAIN_DB, 0])
    try:
        size = connection.pragma("page_size")
        for offset in _tree_pages(connection, file, size):
            page = file.xRead(size, offset)
            kind, cells, end = struct.unpack_from(">B2xHH", page)
            start = _HEADER_BYTES.get(kind, size) + 2 * cells
            if start < end <= size and page[start:end] != (zeros := bytes(end - start)):
                file.xWrite(zeros, offset + start)
        file.xSync(apsw.SQLITE_SYNC_NORMAL)
    finally:
        file.xClose()


def _tree_pages(connection: apsw.Connection, file: apsw.VFSFile, size: int) -> Iterator[int]:
    """Where the b-tree pages lie, from the pointer maps (section 1.8), which is much quicker than `dbstat`."""
    assert connection.pragma("auto_vacuum"), "only such a database has pointer maps"
    count, covered = connection.pragma("page_count"), size // 5
    for place in range(1, count, covered + 1):
        for number, role in enumerate(file.xRead(size, place * size)[: 5 * covered : 5], place + 1):
            if role in _TREE_ROLES and number < count:
                yield number * size
