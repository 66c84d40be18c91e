"""The clipboard history."""

import contextlib
import dataclasses
import hashlib
import sqlite3
import time
import uuid
from collections.abc import Iterator

from pickclip_core.clipboard.backend import Content, Image, Text
from pickclip_core.database import transaction
from pickclip_core.errors import PickclipError
from pickclip_core.folding import fold
from pickclip_core.history.clip import PREVIEW_LENGTH, Clip, ClipType
from pickclip_core.history.schema import HISTORY
from pickclip_core.home import Home

_COLUMNS = ", ".join(f"clips.{field.name}" for field in dataclasses.fields(Clip))


class UnknownClipError(PickclipError):
    def __init__(self, clip_id: str) -> None:
        super().__init__(f"No clip has the id {clip_id[:60]!r}.", "List or search the history for current ids.")


@contextlib.contextmanager
def open_history(home: Home, *, with_hidden: bool = True) -> Iterator["History"]:
    """The history as the person sees it, or without the hidden clips, as AI tools do."""
    with HISTORY.open(home) as connection:
        yield History(connection, with_hidden=with_hidden)


class History:
    def __init__(self, connection: sqlite3.Connection, *, with_hidden: bool) -> None:
        self._db = connection
        self._seen = "TRUE" if with_hidden else "NOT clips.hidden"

    def add(self, content: Content, source_app: str | None = None) -> Clip:
        """Put a copy on top. Known content keeps its id, pin, label and hidden flag."""
        with transaction(self._db):
            known = self.matching(content)
            if known is None:
                return self.get(self._insert(content, source_app))
            self._db.execute(
                "UPDATE clips SET seq = (SELECT max(seq) + 1 FROM clips), copied_at = ?,"
                " source_app = coalesce(?, source_app) WHERE id = ?",
                (time.time(), source_app, known.id),
            )
            # A plain copy of the same words leaves the formatting that an earlier copy had.
            if isinstance(content, Text) and (content.html or content.rtf):
                self._db.execute(
                    "UPDATE bodies SET html = ?, rtf = ? WHERE id = ?", (content.html, content.rtf, known.id)
                )
                self._db.execute(
                    "UPDATE clips SET has_rich_text = 1, size = ? WHERE id = ?", (_size(content), known.id)
                )
            return self.get(known.id)

    def matching(self, content: Content) -> Clip | None:
        return next(iter(self._select("clips", "digest = ?", _digest(content))), None)

    def get(self, clip_id: str) -> Clip:
        for clip in self._select("clips", "id = ?", clip_id.strip().upper()):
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

    def content(self, clip: Clip) -> Content:
        row = self._db.execute(
            "SELECT text, html, rtf, png, width, height FROM bodies WHERE id = ?", (clip.id,)
        ).fetchone()
        if row is None:
            raise UnknownClipError(clip.id)
        return Text(*row[:3]) if clip.type == "text" else Image(*row[3:])

    def _select(self, tables: str, where: str, *values: object, order: str = "NULL", limit: int = 1) -> list[Clip]:
        sql = f"SELECT {_COLUMNS} FROM {tables} WHERE {where} AND {self._seen} ORDER BY {order} LIMIT {limit:d}"
        return [Clip(*row) for row in self._db.execute(sql, values)]

    def _insert(self, content: Content, source_app: str | None) -> str:
        clip_id = str(uuid.uuid4()).upper()
        if isinstance(content, Text):
            shown = ("text", len(content.text), content.text[:PREVIEW_LENGTH], bool(content.html or content.rtf))
        else:
            shown = ("image", 0, f"[image {content.width}×{content.height}]", False)
        seq = self._db.execute(
            "INSERT INTO clips (id, digest, copied_at, source_app, size, type, char_count, preview, has_rich_text)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (clip_id, _digest(content), time.time(), source_app, _size(content), *shown),
        ).lastrowid
        if isinstance(content, Text):
            self._db.execute(
                "INSERT INTO bodies (id, text, html, rtf) VALUES (?, ?, ?, ?)",
                (clip_id, content.text, content.html, content.rtf),
            )
            self._db.execute("INSERT INTO folded VALUES (?, ?)", (seq, fold(content.text).encode()))
        else:
            self._db.execute(
                "INSERT INTO bodies (id, png, width, height) VALUES (?, ?, ?, ?)",
                (clip_id, content.png, content.width, content.height),
            )
        return clip_id


def _digest(content: Content) -> bytes:
    return hashlib.sha256(b"t" + content.text.encode() if isinstance(content, Text) else b"i" + content.png).digest()


def _size(content: Content) -> int:
    if isinstance(content, Image):
        return len(content.png)
    return len(content.text.encode()) + len((content.html or "").encode()) + len(content.rtf or b"")
