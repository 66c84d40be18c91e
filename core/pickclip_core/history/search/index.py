"""The index, and keeping it level with the history."""

import contextlib
import logging
from collections.abc import Callable, Iterator
from typing import TypeVar

import apsw

from pickclip_core.errors import PickclipError
from pickclip_core.history.clip import Clip
from pickclip_core.history.search import words
from pickclip_core.history.store import History
from pickclip_core.storage import wiping
from pickclip_core.storage.database import DamagedDatabaseError, Database, transaction

log = logging.getLogger(__name__)
T = TypeVar("T")

WORD_LIMIT = 200_000
"""Beyond so many characters of a clip, a word is found by its letters alone, and not across a typo."""
KEPT = "\ue000"
"""A word of every clip that has a pin or a label."""
SHOWN, HIDDEN = "shown_words", "hidden_words"
"""Apart, so that a hidden clip is in no count and no vocabulary from which an AI tool's results are made."""

_BATCH = 1000
_CHARACTERS_A_CLIP = 1000
_MANY_GONE = 1000
"""Building the index again is quicker than taking more clips than this out of it."""


def _word_tables(name: str, where: str) -> tuple[str, ...]:
    return (
        f"CREATE VIEW {name}_source AS SELECT seq, words FROM clips JOIN words USING (seq) WHERE {where}",
        f"""CREATE VIRTUAL TABLE {name} USING fts5(
            words, content={name}_source, content_rowid=seq, tokenize=ascii, prefix='1 2'
        )""",
        f"INSERT INTO {name} ({name}, rank) VALUES ('secure-delete', 1)",
        f"CREATE VIRTUAL TABLE {name}_terms USING fts5vocab({name}, row)",
        f"CREATE VIRTUAL TABLE {name}_places USING fts5vocab({name}, instance)",
    )


_FIRST = (
    # The first columns are named as the history's, so that one condition serves both.
    """CREATE TABLE clips (
        seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, first_revision INTEGER, copied_at REAL, pinned INTEGER,
        hidden INTEGER, kind TEXT, source_app TEXT, bulk INTEGER, label TEXT
    )""",
    "CREATE TABLE words (seq INTEGER PRIMARY KEY REFERENCES clips ON DELETE CASCADE, words TEXT)",
    "CREATE TABLE texts (seq INTEGER PRIMARY KEY REFERENCES clips ON DELETE CASCADE, text BLOB)",
    *_word_tables(SHOWN, "NOT hidden"),
    *_word_tables(HIDDEN, "hidden"),
    "CREATE TABLE reached (history TEXT, revision INTEGER, gone INTEGER)",
    "INSERT INTO reached VALUES (NULL, 0, 0)",
)
INDEX = Database("index", (_FIRST,))


class _OutdatedError(Exception):
    """The index is of another history, or most of its clips have gone."""


class Index:
    def __init__(self, connection: apsw.Connection, history: History) -> None:
        """`history` sees every clip."""
        self.db = connection
        self._history = history

    @property
    def revision(self) -> int:
        """The history's changes up to this one are in the index."""
        return int(self.db.execute("SELECT revision FROM reached").get)

    def backlog(self) -> int:
        sql = "SELECT count(*) FROM clips WHERE revision > ?"
        return int(self._history.db.execute(sql, (self.revision,)).get)

    def is_level(self) -> bool:
        return bool(self.db.execute("SELECT * FROM reached").get == self._history.position())

    def advance(self, most: int = _BATCH) -> None:
        """Take out what has gone, and add so many clips that have changed. A long clip counts as several.

        The history is read within the transaction, so a clip that was deleted before this call cannot come back.
        """
        with transaction(self.db):
            source = self._history.db
            owner, revision, last_gone = self.db.execute("SELECT * FROM reached").get
            identity, newest, gone = self._history.position()
            if owner and (owner != identity or revision > newest or not 0 <= gone - last_gone <= _MANY_GONE):
                raise _OutdatedError
            if owner:
                for (clip_id,) in list(source.execute("SELECT id FROM gone WHERE number > ?", (last_gone,))):
                    self._remove("id = ?", clip_id)
            reached, entries = newest, []
            with transaction(source, write=False):
                for clip, seq, first_revision, changed_at in self._history.changed_since(revision, newest):
                    if most <= 0:
                        reached = changed_at - 1
                        break
                    entries.append((seq, first_revision, clip, self._text_of(clip)))
                    most -= 1 + clip.char_count // _CHARACTERS_A_CLIP
            for seq, _, clip, _ in entries:
                self._remove("id = ? OR seq = ?", clip.id, seq)
            for entry in sorted(entries):  # FTS5 starts a new segment whenever a row's number falls
                self._add(*entry)
            self.db.execute("UPDATE reached SET history = ?, revision = ?, gone = ?", (identity, reached, gone))

    def merge(self) -> bool:
        """A step towards one segment, in which a search is quickest. Gives whether there is more to do."""
        before = self.db.total_changes()
        self.db.execute(f"INSERT INTO {SHOWN} ({SHOWN}, rank) VALUES ('merge', -500)")
        return self.db.total_changes() - before > 1

    def wipe(self) -> bool:
        """FTS5 files each page under the start of its first word, and keeps that key when the word is deleted."""
        for table in (SHOWN, HIDDEN):
            keys = f"SELECT CAST(substr(term, 2) AS TEXT) AS key FROM {table}_idx WHERE length(term) > 4"
            living = f"SELECT 1 FROM {table}_places WHERE term >= key AND term < key || char(0x10FFFF)"
            if self.db.execute(f"SELECT 1 FROM ({keys}) WHERE NOT EXISTS ({living}) LIMIT 1").get:
                self.db.execute(f"INSERT INTO {table} ({table}) VALUES ('rebuild')")
        self.db.execute("PRAGMA incremental_vacuum").fetchall()
        return wiping.wipe(self.db)

    def _text_of(self, clip: Clip) -> str:
        try:
            return self._history.text_of(clip)
        except PickclipError:  # its file is missing
            return clip.preview

    def _add(self, seq: int, first_revision: int, clip: Clip, text: str) -> None:
        whole = "\n".join(filter(None, (clip.label, clip.source_url, text)))
        found = words.indexed(whole[:WORD_LIMIT])
        joined = " ".join(["", *found, *([KEPT] if clip.pinned or clip.label else []), ""])
        label = clip.label and " ".join(["", *words.indexed(clip.label), ""])
        marks = (clip.id, first_revision, clip.copied_at, clip.pinned, clip.hidden, clip.kind, clip.source_app)
        self.db.execute(f"INSERT INTO clips VALUES ({'?, ' * 9}?)", (seq, *marks, _bulk(text), label))
        self.db.execute("INSERT INTO words VALUES (?, ?)", (seq, joined))
        self.db.execute("INSERT INTO texts VALUES (?, ?)", (seq, words.flat(whole).encode()))
        self.db.execute(f"INSERT INTO {HIDDEN if clip.hidden else SHOWN} (rowid, words) VALUES (?, ?)", (seq, joined))

    def _remove(self, where: str, *values: str | int) -> None:
        sql = f"SELECT hidden, seq, words FROM clips JOIN words USING (seq) WHERE {where}"
        for hidden, seq, joined in list(self.db.execute(sql, values)):
            table = HIDDEN if hidden else SHOWN
            self.db.execute(f"INSERT INTO {table} ({table}, rowid, words) VALUES ('delete', ?, ?)", (seq, joined))
            self.db.execute("DELETE FROM clips WHERE seq = ?", (seq,))


def _bulk(text: str) -> int:
    """A word says more about a short clip than about a long one. Clips of a like length tie, and the newer wins."""
    return sum(len(text) > limit for limit in (100, 1000, 10_000))


def with_index(history: History, work: Callable[[Index], T]) -> T:
    """An index that is damaged or outdated is started afresh, and `work` is done again."""
    try:
        with _opened(history) as index:
            return work(index)
    except (DamagedDatabaseError, _OutdatedError) as error:
        if isinstance(error, DamagedDatabaseError):
            log.warning("The search index is damaged, and is built again")
        INDEX.remove(history.home)
    with _opened(history) as index:
        return work(index)


def purge(history: History) -> bool:
    """Leave nothing of deleted clips in the index. False if a reader keeps traces alive."""

    def take_out(index: Index) -> bool:
        index.advance(most=0)
        return index.wipe()

    gone = history.position()[2]
    try:
        is_clean = INDEX.path(history.home).exists() and with_index(history, take_out)  # else a journal may be left
    except (PickclipError, OSError):  # on a full disk, for one
        is_clean = False
    if not is_clean:
        try:
            INDEX.remove(history.home)
        except OSError:
            return False
    history.db.execute("DELETE FROM gone WHERE number <= ?", (gone,))
    return True


@contextlib.contextmanager
def _opened(history: History) -> Iterator[Index]:
    with INDEX.open(history.home) as connection:
        yield Index(connection, History(history.db, history.home))
