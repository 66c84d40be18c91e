"""Keeping a result near 8,000 tokens, and the cursor that leads to the rest."""

import base64
import json
from collections.abc import Iterable
from typing import Annotated, Any

import pydantic

from pickclip_core.library.finding import Position
from pickclip_core.server.toolsets.arguments import ArgumentsError
from pickclip_core.server.toolsets.budget import as_text

ROW_CHARACTERS = 32_000
TEXT_CHARACTERS = 80_000

Cursor = Annotated[str | None, pydantic.Field(max_length=2000, description="The previous result's cursor, unchanged.")]
Row = dict[str, Any]

_Number = Annotated[float, pydantic.Field(ge=-1e15, le=1e15)]
_CURSOR = pydantic.TypeAdapter(tuple[str, tuple[_Number, ...]])


def cursor_at(listing: str, position: Position) -> str:
    return base64.urlsafe_b64encode(json.dumps([listing, position]).encode()).decode().rstrip("=")


def position_of(listing: str, cursor: str | None, length: int) -> Position | None:
    if not cursor:
        return None
    try:
        made_for, position = _CURSOR.validate_json(base64.urlsafe_b64decode(cursor + "=="))
        if made_for == listing and len(position) == length:
            return position
    except ValueError:
        pass
    raise ArgumentsError("That cursor is not from this listing.", "Leave it out to start again.")


def offset_of(listing: str, cursor: str | None) -> int:
    position = position_of(listing, cursor, 1)
    return max(0, int(position[0])) if position else 0


def page(listing: str, rows: Iterable[tuple[Position, Row]], limit: int | None = None) -> tuple[list[Row], str | None]:
    """As many rows as fit, at least one, and the cursor if `rows` has more."""
    kept: list[Row] = []
    size, last = 0, tuple[float, ...]()
    for position, row in rows:
        size += len(as_text(row))
        if kept and (size > ROW_CHARACTERS or len(kept) == limit):
            return kept, cursor_at(listing, last)
        kept.append(row)
        last = position
    return kept, None


def numbered(rows: Iterable[Row], offset: int = 0) -> Iterable[tuple[Position, Row]]:
    return (((number,), row) for number, row in enumerate(rows, offset + 1))


def text_page(listing: str, text: str, offset: int) -> tuple[str, str | None]:
    """Cut after a line, where the second half of the page has a line break."""
    if (end := offset + TEXT_CHARACTERS) >= len(text):
        return text[offset:], None
    end = text.rfind("\n", offset + TEXT_CHARACTERS // 2, end) + 1 or end
    return text[offset:end], cursor_at(listing, (end,))
