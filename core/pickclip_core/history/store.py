"""The clipboard history."""

import contextlib
import dataclasses
import functools
import heapq
import itertools
import json
import time
import uuid
from collections.abc import Collection, Generator, Iterator, Sequence
from typing import TypedDict, Unpack

import apsw

from pickclip_core.clipboard.content import PREVIEW_LENGTH, ClipType, Content
from pickclip_core.errors import PickclipError
from pickclip_core.folding import fold, searchable
from pickclip_core.history.bodies import Bodies
from pickclip_core.history.clip import Clip, Marks, UnknownClipError
from pickclip_core.history.schema import HISTORY
from pickclip_core.storage.database import transaction
from pickclip_core.storage.home import Home

_COLUMNS = ", ".join(f"clips.{field.name}" for field in dataclasses.fields(Clip))
_BENEATH = "(SELECT coalesce(min(seq), 1) - 1 FROM clips)"
_BATCH = 1000


class Changes(TypedDict, total=False):
    pinned: bool
    hidden: bool
    label: str | None
    hidden_reason: str | None
    unhidden: bool
    copied_at: float


@dataclasses.dataclass(frozen=True)
class Condition:
    """SQL about a row of `clips`, with its values."""

    sql: str = "TRUE"
    values: tuple[float | str | bytes, ...] = ()

    def and_(self, other: "Condition") -> "Condition":
        return Condition(f"{self.sql} AND {other.sql}", self.values + other.values)

    def prepare(self, connection: apsw.Connection) -> None:
        if "searchable(" in self.sql:
            folded = functools.cache(lambda text: text and searchable(text))
            connection.create_scalar_function("searchable", folded, 1, deterministic=True)


@contextlib.contextmanager
def open_history(home: Home, *, with_hidden: bool = True, since: float | None = None) -> Iterator["History"]:
    with HISTORY.open(home) as connection:
        yield History(connection, home, with_hidden=with_hidden, since=since)


class History:
    def __init__(
        self, connection: apsw.Connection, home: Home, *, with_hidden: bool = True, since: float | None = None
    ) -> None:
        """With `since`, an older clip that has no pin does not exist."""
        self.db = connection
        self.home = home
        self.bodies = Bodies(connection, HISTORY.folder(home))
        self.with_hidden = with_hidden
        self.since = since
        self.seen = "TRUE" if with_hidden else "NOT clips.hidden"
        if since is not None:
            self.seen += f" AND (clips.pinned OR clips.copied_at >= {since:f})"

    def add(
        self,
        content: Content,
        source_app: str | None = None,
        *,
        hidden: bool | str | None = False,
        at: float | None = None,
        source_url: str | None = None,
    ) -> Clip:
        """Put a copy on top. Known content keeps its id, pin, label and hidden flag.

        `hidden` may be a rule's reason, which also hides known content unless the person has unhidden it.
        """
        at = time.time() if at is None else at
        reason = hidden if isinstance(hidden, str) else None
        with self.transaction():
            known = self.matching(content)
            if known is None:
                marks = Marks(_new_id(), at, False, bool(hidden), None, source_app, reason, False, source_url, None)
                self._insert(content, marks, seq="NULL")
                return self.get(marks.id)
            self.db.execute(
                "UPDATE clips SET seq = (SELECT max(seq) + 1 FROM clips), copied_at = ?,"
                " source_app = coalesce(?, source_app), source_url = coalesce(?, source_url) WHERE id = ?",
                (at, source_app, source_url, known.id),
            )
            if reason and not (known.hidden or known.unhidden):
                self.mark(known, hidden=True, hidden_reason=reason)
            # A plain copy of the same words leaves the formatting that an earlier copy had.
            if content.is_rich or not self.bodies.is_whole(known.id):
                self.bodies.put(known.id, content.parts())
                sql = "UPDATE clips SET has_rich_text = ?, size = ? WHERE id = ?"
                self.db.execute(sql, (content.is_rich, content.size(), known.id))
            return self.get(known.id)

    def add_beneath(self, content: Content, marks: Marks) -> bool:
        """Put a clip from elsewhere below the others, within a transaction. Gives whether its content is new."""
        if known := self.matching(content):
            pinned, hidden = known.pinned or marks.pinned, known.hidden or marks.hidden
            if known.unhidden and marks.hidden_reason:
                hidden = False
            self.mark(known, pinned=pinned, hidden=hidden, label=known.label or marks.label)
            return False
        self.add_new(content, marks)
        return True

    def add_new(self, content: Content, marks: Marks) -> str:
        """As `add_beneath`, for content that is not here. Gives its id, which is a new one if its own is taken."""
        marks = dataclasses.replace(marks, id=_new_id()) if self.find(marks.id) else marks
        self._insert(content, marks, seq=_BENEATH)
        return marks.id

    def place_by_time(self, clip_ids: Collection[str]) -> None:
        """Move these clips to where their times put them. A few go no deeper than a batch, so that this is quick."""
        if len(clip_ids) > _BATCH // 10:
            self.sort_by_time()
            return
        with self.transaction():
            moved = sorted(((clip.id, clip.copied_at) for clip in self.with_ids(list(clip_ids))), key=lambda it: -it[1])
            top = f"SELECT id, copied_at FROM clips ORDER BY seq DESC LIMIT {_BATCH}"
            with contextlib.closing(self.db.execute(top)) as rows:
                others = (row for row in rows if row[0] not in clip_ids)
                newer = list(itertools.takewhile(lambda row: moved and row[1] > moved[-1][1], others))
            in_order = [row[:1] for row in heapq.merge(moved, newer, key=lambda row: -row[1])]
            self.db.executemany("UPDATE clips SET seq = (SELECT max(seq) + 1 FROM clips) WHERE id = ?", in_order[::-1])

    def sort_by_time(self) -> None:
        """Misplaced clips move down, a batch at a time, so that what is copied meanwhile stays on top."""
        rows = list(self.db.execute("SELECT seq, copied_at FROM clips ORDER BY seq DESC"))
        wanted = sorted(rows, key=lambda row: -row[1])
        first = next((place for place, row in enumerate(rows) if row != wanted[place]), len(rows))
        for start in range(first, len(rows), _BATCH):
            with self.transaction():
                sql = f"UPDATE clips SET seq = {_BENEATH} WHERE seq = ? AND copied_at = ?"
                self.db.executemany(sql, wanted[start : start + _BATCH])

    def transaction(self) -> contextlib.AbstractContextManager[None]:
        return transaction(self.db)

    def mark(self, clip: Clip, **changes: Unpack[Changes]) -> None:
        columns = ", ".join(f"{column} = :{column}" for column in changes)
        self.db.execute(f"UPDATE clips SET {columns} WHERE id = :id", {**changes, "id": clip.id})

    def unpinned_totals(self) -> tuple[int, int]:
        """Their number, and their bytes."""
        clips, size = self.db.execute("SELECT clips, size FROM totals").get
        return clips, size

    def count(self) -> int:
        return int(self.db.execute(f"SELECT count(*) FROM clips WHERE {self.seen}").get)

    def everything(self) -> Iterator[Clip]:
        """Newest first. No query stays open, since a reader keeps deleted clips alive in the journal."""
        for (clip_id,) in list(self.db.execute("SELECT id FROM clips ORDER BY seq DESC")):
            if clip := self.find(clip_id):
                yield clip

    def find(self, clip_id: str) -> Clip | None:
        return next(iter(self._select("clips", "id = ?", clip_id.strip().upper())), None)

    def with_ids(self, clip_ids: Sequence[str]) -> list[Clip]:
        """Those that exist, in that order."""
        tables = "json_each(?) AS wanted CROSS JOIN clips"
        return self._select(tables, "clips.id = value", json.dumps(clip_ids), order="wanted.key", limit=len(clip_ids))

    def matching(self, content: Content) -> Clip | None:
        return next(iter(self._select("clips", "digest = ?", content.digest())), None)

    def get(self, clip_id: str) -> Clip:
        if clip := self.find(clip_id):
            return clip
        raise UnknownClipError(clip_id)

    def starting_with(self, prefix: str) -> Clip:
        """The one clip whose id starts so."""
        start = prefix.strip().upper()
        found = self._select("clips", "id >= ?1 AND id < ?1 || '~'", start, limit=2) if start else []
        if len(found) > 1:
            raise PickclipError(f"Several clips have an id that starts with {prefix!r}.", "Give more of the id.")
        if not found:
            raise UnknownClipError(prefix)
        return found[0]

    def recent(self, limit: int, *, query: str | None = None, type: ClipType | None = None) -> list[Clip]:
        """Newest first. A query matches text clips alone."""
        if query:
            if type == "image":
                return []
            tables = "folded CROSS JOIN clips ON clips.seq = folded.seq"
            found = "instr(folded.text, ?)"
            return self._select(tables, found, fold(query).encode(), order="folded.seq DESC", limit=limit)
        if type:
            return self._select("clips", "type = ?", type, order="seq DESC", limit=limit)
        return self._select("clips", "TRUE", order="seq DESC", limit=limit)

    def listed(self, only: Condition, limit: int) -> list[Clip]:
        """Pins, and then the rest, each newest first."""
        only.prepare(self.db)
        pins = self._select("clips", f"pinned AND {only.sql}", *only.values, order="seq DESC", limit=limit)
        rest = f"+pinned = 0 AND {only.sql}"
        return pins + self._select("clips", rest, *only.values, order="seq DESC", limit=limit - len(pins))

    def containing(self, pieces: Sequence[str], only: Condition, limit: int) -> list[Clip]:
        """Newest first, by reading all text."""
        only.prepare(self.db)
        for piece in pieces:
            has_it = "(instr(folded.text, ?) OR instr(lower(label), ?))"
            only = only.and_(Condition(has_it, (fold(piece).encode(), fold(piece))))
        tables = "clips LEFT JOIN folded USING (seq)"
        return self._select(tables, only.sql, *only.values, order="seq DESC", limit=limit)

    def position(self) -> tuple[str, int, int]:
        """Which history this is, its revision, and how many clips have ever gone from it."""
        identity, revision, gone = self.db.execute("SELECT identity, revision, gone FROM totals").get
        return identity, revision, gone

    def changed_since(self, revision: int, up_to: int) -> Generator[tuple[Clip, int, int, int]]:
        """Each with its seq, its first revision and its latest."""
        sql = f"""SELECT {_COLUMNS}, seq, first_revision, revision FROM clips
            WHERE revision > ? AND revision <= ? ORDER BY revision"""
        with contextlib.closing(self.db.execute(sql, (revision, up_to))) as rows:
            for *fields, seq, first, latest in rows:
                yield Clip(*fields), seq, first, latest

    def text_of(self, clip: Clip) -> str:
        """Its own, or what was read in its image."""
        if clip.type == "image":
            return str(self.db.execute("SELECT text FROM image_texts WHERE id = ?", (clip.id,)).get or "")
        return clip.preview if clip.char_count <= PREVIEW_LENGTH else self.content(clip).searchable

    def content(self, clip: Clip) -> Content:
        if content := self.bodies.get(clip.id):
            return content
        raise UnknownClipError(clip.id)

    def _select(
        self, tables: str, where: str, *values: float | str | bytes, order: str = "NULL", limit: int = 1
    ) -> list[Clip]:
        sql = f"SELECT {_COLUMNS} FROM {tables} WHERE {where} AND {self.seen} ORDER BY {order} LIMIT {limit:d}"
        return [Clip(*row) for row in self.db.execute(sql, values)]

    def _insert(self, content: Content, marks: Marks, *, seq: str) -> None:
        row = vars(marks) | {
            "digest": content.digest(),
            "size": content.size(),
            "type": content.type,
            "kind": content.kind,
            "char_count": len(content.searchable),
            "preview": content.preview,
            "has_rich_text": content.is_rich,
        }
        sql = f"INSERT INTO clips ({', '.join(row)}, seq) VALUES ({'?, ' * len(row)}{seq})"
        self.db.execute(sql, tuple(row.values()))
        if content.searchable:
            self.db.execute("INSERT INTO folded VALUES (last_insert_rowid(), ?)", (fold(content.searchable).encode(),))
        self.bodies.put(marks.id, content.parts())


def _new_id() -> str:
    return str(uuid.uuid4()).upper()
