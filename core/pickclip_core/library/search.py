"""Browsing and searching. Each item comes with its position, from which a later call goes on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pickclip_core.library import words
from pickclip_core.library.model import Item, Kind, Status, Tag
from pickclip_core.library.store import Library

Position = tuple[float, ...]
_BEFORE_ALL = (2, 0, 0)


@dataclass(frozen=True)
class Filter:
    status: Status | None = None
    kinds: Sequence[Kind] = ()
    tags: Sequence[Tag] = ()
    """An item must have them all."""
    list_id: str | None = None
    since: float | None = None
    untouched_since: float | None = None

    def sql(self) -> tuple[str, list[object]]:
        parts: list[tuple[str, Sequence[object]]] = [("binned_at IS NULL", ())]
        if self.status:
            parts.append(("status = ?", [self.status]))
        if self.kinds:
            parts.append((f"kind IN ({', '.join('?' * len(set(self.kinds)))})", list(set(self.kinds))))
        if self.list_id:
            parts.append(("id IN (SELECT item_id FROM entries WHERE list_id = ?)", [self.list_id]))
        if self.since is not None:
            parts.append(("saved_at >= ?", [self.since]))
        if self.untouched_since is not None:
            parts.append(("touched_at <= ?", [self.untouched_since]))
        parts += [("id IN (SELECT item_id FROM taggings WHERE tag_id = ?)", [tag.id]) for tag in self.tags]
        return " AND ".join(where for where, _ in parts), [value for _, values in parts for value in values]


def browse(
    library: Library, only: Filter, sort: Literal["newest", "untouched"], after: Position | None, limit: int
) -> list[tuple[Position, Item]]:
    where, values = only.sql()
    column, beyond, direction = ("saved_at", "<", "DESC") if sort == "newest" else ("touched_at", ">", "ASC")
    if after:
        where, values = f"{where} AND ({column}, key) {beyond} (?, ?)", [*values, *after]
    sql = f"SELECT {column}, key FROM items WHERE {where} ORDER BY {column} {direction}, key {direction} LIMIT ?"
    return _with_items(library, list(library.connection.execute(sql, (*values, limit))))


def search(
    library: Library, query: str, only: Filter, after: Position | None, limit: int
) -> tuple[int, list[tuple[Position, Item]]]:
    """The number of matches, and some of them: first those that match without their kept text, newest first."""
    where, values = only.sql()
    if not (wanted := words.of_query(query)):
        return 0, []
    in_head = "instr(head, ?) > 0"
    anywhere = f"(key IN (SELECT rowid FROM words WHERE words MATCH ?) OR {in_head})"
    sql = f"""WITH found (by_head, saved_at, key) AS MATERIALIZED (
            SELECT {" AND ".join([in_head] * len(wanted))}, saved_at, key FROM items NOT INDEXED
            WHERE {where} AND {" AND ".join([anywhere] * len(wanted))}
        ), page AS (
            SELECT * FROM found WHERE (by_head, saved_at, key) < (?, ?, ?) ORDER BY 1 DESC, 2 DESC, 3 DESC LIMIT ?
        )
        SELECT * FROM (SELECT count(*) FROM found) LEFT JOIN page ORDER BY 2 DESC, 3 DESC, 4 DESC"""
    values = [*map(str.encode, wanted), *values]
    values += [value for word in wanted for value in (words.phrase(word), word.encode())]
    rows = list(library.connection.execute(sql, [*values, *(after or _BEFORE_ALL), limit]))
    return rows[0][0], _with_items(library, [row[1:] for row in rows if row[-1] is not None])


def _with_items(library: Library, positions: list[Position]) -> list[tuple[Position, Item]]:
    return [(position, next(library.items.select("key = ?", position[-1:]))) for position in positions]
