"""What the library holds. Times are seconds since 1970."""

import secrets
import time
from dataclasses import dataclass, field
from typing import Any, Literal

DAY = 86400
BIN_DAYS = 30
EXCERPT_LENGTH = 280

Kind = Literal["link", "video", "pdf", "image", "note", "todo", "thing"]
Status = Literal["inbox", "later", "archived", "done"]
Author = Literal["user", "ai"]
LINK_KINDS = ("link", "video", "pdf", "image")
DOABLE_KINDS = ("todo", "thing")


def new_id() -> str:
    return secrets.token_hex(12)


def now() -> float:
    return time.time()


@dataclass(frozen=True)
class Item:
    id: str
    kind: Kind
    title: str
    url: str | None = None
    status: Status = "inbox"
    note: str | None = None
    due_at: float | None = None
    preview: str | None = None
    site_name: str | None = None
    excerpt: str | None = None
    author: str | None = None
    word_count: int | None = None
    facts: dict[str, Any] = field(default_factory=dict)
    extraction: Literal["pending", "done", "failed", "none"] = "none"
    source: Literal["mcp", "copied", "import", "api"] = "api"
    archive_reason: Literal["user", "expired", "bulk", "import"] | None = None
    saved_at: float = field(default_factory=now)
    touched_at: float = field(default_factory=now)
    """Expiry counts from here."""
    ai_changed_at: float | None = None
    binned_at: float | None = None


@dataclass(frozen=True)
class Highlight:
    quote: str
    note: str | None


@dataclass(frozen=True)
class Tag:
    id: str
    name: str
    made_by: Author
    created_at: float = field(default_factory=now)


@dataclass(frozen=True)
class ItemList:
    id: str
    name: str
    purpose: str | None
    made_by: Author
    active_at: float = field(default_factory=now)


@dataclass(frozen=True)
class Entry:
    """An item's place in a list."""

    item_id: str
    note: str | None = None
    note_by: Author | None = None
    ticked: bool = False
