"""Another app's SQLite store, read from a private copy so that the app is neither locked out nor written to."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import apsw

from pickclip_core.errors import PickclipError

_SUFFIXES = ("", "-wal", "-journal")
_TRIES = 5


@contextlib.contextmanager
def open_copy(store: Path) -> Iterator[apsw.Connection]:
    """SQLite's errors, also those of the caller's queries, and missing columns are raised as ValueError."""
    with tempfile.TemporaryDirectory(prefix="pickclip-import-") as folder:
        copy = Path(folder, "store")
        _copy_at_rest(store.resolve(), copy)
        try:
            with contextlib.closing(apsw.Connection(str(copy))) as connection:
                yield connection
        except apsw.Error as error:
            raise ValueError(str(error)) from error
        except KeyError as error:
            raise ValueError(f"it has no column {error}") from error


def _copy_at_rest(store: Path, copy: Path) -> None:
    """A write between the copies of the database and of its log would leave two that do not fit."""
    for _ in range(_TRIES):
        before = _stamps(store)
        for suffix in _SUFFIXES:
            Path(f"{copy}{suffix}").unlink(missing_ok=True)
            with contextlib.suppress(FileNotFoundError):
                shutil.copyfile(f"{store}{suffix}", f"{copy}{suffix}")
        if _stamps(store) == before:
            return
    raise PickclipError(f"{store} kept changing while it was being read.", "Copy nothing for a moment, and try again.")


def _stamps(store: Path) -> dict[str, tuple[int, int]]:
    stamps = {}
    for suffix in _SUFFIXES:
        with contextlib.suppress(FileNotFoundError):
            status = Path(f"{store}{suffix}").stat()
            stamps[suffix] = status.st_size, status.st_mtime_ns
    return stamps


def named_rows(connection: apsw.Connection, table: str, rest: str) -> Iterator[dict[str, Any]]:
    """Each row by its columns' names, which differ between an app's versions. `rest` is the query after the table.

    Text is read as bytes, since apsw would stop at a title that its app has cut within a character.
    """
    names = [name for (name,) in connection.execute("SELECT name FROM pragma_table_info(?)", (table,))]
    quoted = ('"{}"'.format(name.replace('"', '""')) for name in names)
    columns = ", ".join(f"iif(typeof({each}) = 'text', CAST({each} AS BLOB), {each})" for each in quoted)
    encoding = connection.pragma("encoding")
    for row in connection.execute(f"SELECT {columns or '*'} FROM {table} {rest}"):
        cells = (each.decode(encoding, "replace") if isinstance(each, bytes) else each for each in row)
        yield dict(zip(names, cells, strict=True))
