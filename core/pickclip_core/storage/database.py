"""A SQLite file in the data folder: its format number, its migrations, and its faults as plain errors."""

import contextlib
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import apsw

from pickclip_core.errors import PickclipError, explained
from pickclip_core.storage import upgrading
from pickclip_core.storage.documents import NewerFormatError
from pickclip_core.storage.files import why_unwritable
from pickclip_core.storage.home import Home

_BUSY_SECONDS: float = 10
_SETTINGS = "PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL"
_DAMAGE = (apsw.CorruptError, apsw.NotADBError)

Step = str | Callable[[apsw.Connection, Path, Callable[[float], None]], None]
"""A statement, or a function of the connection, the database's folder, and where to report the share that is done."""
REWRITE: tuple[Step, ...] = ()
"""A migration that writes the file anew, without its free pages, and so that it can shrink from then on."""

_spares: dict[Path, dict[tuple[int, ...], apsw.Connection]] = {}
"""Of each database that is reused, the idle connection, under the state of the file that it has read."""


class DamagedDatabaseError(PickclipError):
    def __init__(self, path: Path, how: str = "") -> None:
        super().__init__(
            f"{path} is damaged{how}.", "Run `pickclip-setup doctor --fix` to set it aside and start a new one."
        )


@dataclass(frozen=True)
class Database:
    name: str
    migrations: tuple[tuple[Step, ...], ...]
    """`migrations[n]` turns format n into n + 1, as one transaction. Format 0 is the empty file."""

    def path(self, home: Home) -> Path:
        return home.private / f"{self.name}.db"

    def folder(self, home: Home) -> Path:
        """For what belongs to the database and is too large to lie in it."""
        return self.path(home).with_suffix(".files")

    @contextlib.contextmanager
    def open(self, home: Home) -> Iterator[apsw.Connection]:
        """A connection in autocommit mode, which is the caller's alone."""
        path = self.path(home)
        with _explaining(path):
            if not path.exists():
                self._create(home)
            with _borrow(path) as connection:
                if self.format_of(connection, path) < len(self.migrations):
                    upgrading.alone(
                        home,
                        self.name,
                        lambda: _format(connection) >= len(self.migrations),
                        lambda report: self._migrate(connection, self.folder(home), report),
                    )
                connection.execute(_SETTINGS).fetchall()
                yield connection

    @contextlib.contextmanager
    def reusing(self, home: Home) -> Iterator[None]:
        """For a process that opens it often, since that costs more than most queries: one connection stays for the
        next `open`. Not on Windows, where it would keep other processes from removing the file."""
        if os.name != "nt":
            _spares[self.path(home)] = {}
        try:
            yield
        finally:
            _close_all(_spares.pop(self.path(home), {}))

    def format_of(self, connection: apsw.Connection, path: Path) -> int:
        if (found := _format(connection)) > len(self.migrations):
            raise NewerFormatError(path)
        if found < 1 and (found < 0 or connection.execute("SELECT count(*) FROM sqlite_master").get):
            raise DamagedDatabaseError(path)
        return found

    def build(self, connection: apsw.Connection, format: int) -> None:
        """Give an empty database that format."""
        connection.pragma("auto_vacuum", "INCREMENTAL")
        with transaction(connection):
            for steps in self.migrations[:format]:
                _take(steps, connection, Path(os.devnull), lambda share: None)  # with no rows, there are no files
            connection.pragma("user_version", format)

    def set_aside(self, home: Home) -> Path:
        """Move a damaged file out of the way with all that belongs to it, so that `sqlite3 .recover` can read it."""
        path = self.path(home)
        aside = path.with_name(f"{self.name}.damaged-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}.db")
        for suffix in (".files", ".db-wal", ".db-shm", ".db"):
            with contextlib.suppress(FileNotFoundError):
                path.with_suffix(suffix).rename(aside.with_suffix(suffix))
        return aside

    def remove(self, home: Home) -> None:
        """For a database that can be made again. Windows lets a file go only once nobody has it open."""
        path, deadline = self.path(home), time.monotonic() + _BUSY_SECONDS
        for suffix in (".db", ".db-wal"):  # a connection that stays open would keep the words, and their room
            with contextlib.suppress(OSError):
                os.truncate(path.with_suffix(suffix), 0)
        for suffix in (".db-wal", ".db-shm", ".db"):  # once the last is gone, the others may be a new database's
            while True:
                try:
                    path.with_suffix(suffix).unlink(missing_ok=True)
                    break
                except PermissionError:
                    if os.name != "nt" or time.monotonic() > deadline:
                        raise
                    time.sleep(0.05)

    def copies_set_aside(self, home: Home) -> list[Path]:
        return sorted(home.private.glob(f"{self.name}.damaged-*.db"))

    def _create(self, home: Home) -> None:
        """It gets its name only once it is whole, so a file of zero bytes is one that has lost its content."""
        from filelock import FileLock

        home.create()
        path = self.path(home)
        draft = path.with_suffix(".new")
        with FileLock(path.with_suffix(".lock"), timeout=_BUSY_SECONDS, mode=0o600):
            if path.exists():
                return
            for suffix in (".new", ".db-wal", ".db-shm"):  # a deleted database's journal would be applied to this one
                path.with_suffix(suffix).unlink(missing_ok=True)
            draft.touch(0o600)
            with contextlib.closing(apsw.Connection(str(draft))) as connection:
                connection.pragma("journal_mode", "MEMORY")
                self.build(connection, len(self.migrations))
                connection.pragma("journal_mode", "WAL")
            draft.rename(path)

    def _migrate(self, connection: apsw.Connection, folder: Path, report: Callable[[float], None]) -> None:
        connection.pragma("secure_delete", False)  # a REWRITE follows whatever drops much, and is quicker
        for format in range(_format(connection), len(self.migrations)):
            if (steps := self.migrations[format]) is REWRITE:
                connection.pragma("auto_vacuum", "INCREMENTAL")
                connection.execute("VACUUM")
            with transaction(connection):
                _take(steps, connection, folder, report)
                connection.pragma("user_version", format + 1)
        connection.pragma("wal_checkpoint", "TRUNCATE")


def connect(path: Path, options: str = "mode=rw") -> contextlib.closing[apsw.Connection]:
    """`options` are those of SQLite's URIs."""
    return contextlib.closing(_connection(path, options))


@contextlib.contextmanager
def transaction(connection: apsw.Connection, *, write: bool = True) -> Iterator[None]:
    connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
    try:
        yield
        connection.execute("COMMIT")
    finally:
        if connection.in_transaction:
            connection.execute("ROLLBACK")


def rows_changed(connection: apsw.Connection, sql: str, values: "apsw.Bindings" = ()) -> int:
    connection.execute(sql, values)
    return connection.changes()


def empty_journal(connection: apsw.Connection) -> None:
    """It keeps its size while any connection is open. This gives up soon, as it holds up writers while it waits."""
    connection.set_busy_timeout(100)
    connection.pragma("wal_checkpoint", "TRUNCATE")


def is_damage(error: Exception) -> bool:
    """Text that is no longer UTF-8 has no code of SQLite's, and its message quotes the text, so it is never shown."""
    return isinstance(error, (*_DAMAGE, UnicodeDecodeError)) or "unsupported file format" in str(error)


def unusable(path: Path, error: Exception) -> PickclipError:
    """For a full or read-only disk SQLite often says only "disk I/O error" or "unable to open database file"."""
    if found := why_unwritable(path.parent) or (why_unwritable(path) if path.exists() else None):
        return explained(found)
    if isinstance(error, apsw.FullError):
        return PickclipError(f"No space left on device: {path}.", "Free some space on that disk, and try again.")
    return PickclipError(f"Pickclip cannot use {path}: {error}.", "Run `pickclip-setup doctor`.")


def _connection(path: Path, options: str = "mode=rw") -> apsw.Connection:
    if not path.stat().st_size:
        raise DamagedDatabaseError(path, ": it has zero bytes")
    connection = apsw.Connection(f"{path.as_uri()}?{options}", apsw.SQLITE_OPEN_URI | apsw.SQLITE_OPEN_READWRITE)
    connection.set_busy_timeout(int(_BUSY_SECONDS * 1000))
    return connection


@contextlib.contextmanager
def _borrow(path: Path) -> Iterator[apsw.Connection]:
    """Once the file has changed, the spare is not used: its cached pages would hide damage, or another file."""
    found = path.stat()
    state = (found.st_ino, found.st_size, found.st_ctime_ns)
    connection = _spares.get(path, {}).pop(state, None) or _connection(path)
    with contextlib.ExitStack() as ending:
        ending.callback(connection.close)
        yield connection
        if (spare := _spares.get(path)) is not None and not connection.txn_state():
            connection.set_busy_timeout(int(_BUSY_SECONDS * 1000))
            _close_all(spare)
            spare[state] = connection
            ending.pop_all()


def _close_all(spare: dict[tuple[int, ...], apsw.Connection]) -> None:
    with contextlib.suppress(KeyError):
        while True:
            spare.popitem()[1].close()


@contextlib.contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except (apsw.Error, UnicodeDecodeError) as error:
        raise (DamagedDatabaseError(path) if is_damage(error) else unusable(path, error)) from error


def _take(steps: tuple[Step, ...], connection: apsw.Connection, folder: Path, report: Callable[[float], None]) -> None:
    for step in steps:
        if isinstance(step, str):
            connection.execute(step).fetchall()
        else:
            step(connection, folder, report)


def _format(connection: apsw.Connection) -> int:
    return int(connection.pragma("user_version"))
