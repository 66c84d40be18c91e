"""The one search, behind `pickclip find`, the tool and the pickers."""

import contextlib
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pickclip_core.clipboard.content import Kind
from pickclip_core.errors import PickclipError
from pickclip_core.history.clip import Clip
from pickclip_core.history.search import excerpts, paging, words
from pickclip_core.history.search.index import Index, with_index
from pickclip_core.history.search.matching import Matcher, Matches
from pickclip_core.history.store import Condition, History, open_history
from pickclip_core.service import meaning
from pickclip_core.service.asker import Asker
from pickclip_core.storage.database import empty_journal
from pickclip_core.storage.home import Home

log = logging.getLogger(__name__)

SMALL_BACKLOG = 5000
"""A search indexes so many clips itself. With more, it reads their text as it is, and leaves them to the daemon."""
_GAP_SECONDS = 0.03
"""SQLite has no queue of writers, so one that wants to delete needs a gap between two steps."""
_FOLDED_APP = "iif(length(source_app) < octet_length(source_app), searchable(source_app), lower(source_app))"


@dataclass(frozen=True)
class Search:
    query: str = ""
    since: float | None = None
    until: float | None = None
    app: str | None = None
    """A part of its name."""
    kind: Kind | None = None
    pinned: bool | None = None

    def condition(self) -> Condition:
        only = Condition()
        for sql, value in (
            ("clips.copied_at >= ?", self.since),
            ("clips.copied_at < ?", self.until),
            ("clips.kind = ?", self.kind),
            ("clips.pinned = ?", self.pinned),
            (f"instr({_FOLDED_APP}, ?)", words.flat(self.app) if self.app else None),
        ):
            if value is not None:
                only = only.and_(Condition(sql, (value,)))
        return only


@dataclass(frozen=True)
class Hit:
    clip: Clip
    excerpt: str
    """One line round the match. A face that draws it masks that of a hidden clip."""

    @property
    def beside_label(self) -> str:
        """A row shows the label already, so a match there leaves room for the clip itself."""
        return self.clip.preview if self.excerpt == self.clip.label else self.excerpt

    def summary(self) -> dict[str, Any]:
        clip = self.clip
        known = {"sourceUrl": clip.source_url, "hiddenReason": clip.hidden_reason if clip.hidden else None}
        return clip.summary() | {"kind": clip.kind, "excerpt": self.excerpt} | {k: v for k, v in known.items() if v}


@dataclass(frozen=True)
class Page:
    hits: list[Hit]
    has_more: bool
    needles: list[str]
    _search: Search
    _place: paging.Place
    is_loose: bool = False
    """No clip has all of the words."""

    def spans(self, text: str) -> list[excerpts.Span]:
        """What to highlight in an excerpt, a label or a preview."""
        return excerpts.spans(text, self.needles)

    def summary(self, home: Home, count: int | None = None) -> dict[str, Any]:
        """The JSON shape that the tool and the command share; with `count`, of the first hits alone."""
        hits = self.hits[:count]
        has_more = self.has_more or len(hits) < len(self.hits)
        place = paging.Place(self._place.revision, self._place.given + [hit.clip.id for hit in hits])
        cursor = paging.save(home, self._search.query, place) if has_more else None
        return {"count": len(hits), "items": [hit.summary() for hit in hits], "hasMore": has_more, "nextCursor": cursor}


def find(asker: Asker, search: Search, limit: int, cursor: str | None = None) -> Page:
    """The best matches first. With no words: pins, then the newest."""
    with asker.history() as history:
        only = search.condition()
        if cursor:
            place = paging.load(asker.home, cursor)
            only = only.and_(Condition("clips.first_revision <= ?", (place.revision,)))
        else:
            place = paging.Place(history.position()[1], [])
        given, wanted = set(place.given), len(place.given) + limit + 1
        if terms := words.terms_of(search.query):
            matches = _matches(history, search.query, terms, only, max(wanted, meaning.DEPTH))
            matches = meaning.fused(history, search.query, terms, only, matches, wanted)
            clips = history.with_ids([each for each in matches.ids if each not in given][: limit + 1])
        else:
            matches = Matches([], [])
            clips = [clip for clip in history.listed(only, wanted) if clip.id not in given]
        hits = [Hit(clip, _excerpt(history, clip, matches.needles)) for clip in clips[:limit]]
    return Page(hits, len(clips) > limit, matches.needles, search, place, matches.is_loose)


def index_all(home: Home, progress: Callable[[int, int], None] = lambda done, total: None) -> None:
    """Bring the index level with the history, in short steps between which others can use both."""
    total = 0

    def step(index: Index) -> bool:
        nonlocal total
        if index.is_level():
            if total > SMALL_BACKLOG and index.merge():
                return True
            empty_journal(index.db)
            return False
        index.advance()
        total = max(total, left := index.backlog())
        if total:
            progress(total - left, total)
        return True

    is_behind = True
    while is_behind:
        with open_history(home) as history:
            is_behind = with_index(history, step)
        if total and is_behind:
            time.sleep(_GAP_SECONDS)


def _matches(history: History, query: str, terms: list[words.Term], only: Condition, limit: int) -> Matches:
    def unindexed(revision: int) -> list[str]:
        recent = only.and_(Condition("+revision > ?", (revision,)))
        return [clip.id for clip in history.containing([term.text for term in terms], recent, limit)]

    def ask(index: Index) -> Matches:
        if not (is_level := index.is_level()) and index.backlog() <= SMALL_BACKLOG:
            index.advance(most=2 * SMALL_BACKLOG)
            is_level = not index.backlog()
        matcher = Matcher(index, history, only, limit)
        found = matcher.as_typed(terms)
        if not is_level:
            found = Matches(list(dict.fromkeys(unindexed(index.revision) + found.ids)), found.needles)
        return found if found.ids else matcher.loosely(terms)

    try:
        return with_index(history, ask)
    except (PickclipError, OSError) as error:  # on a full disk, for one
        log.warning("The search index cannot be used: %s", error)
        return Matches(unindexed(0), [term.text for term in terms])


def _excerpt(history: History, clip: Clip, needles: list[str]) -> str:
    text = clip.preview
    if needles:
        with contextlib.suppress(PickclipError):
            text = history.text_of(clip) or text
    return excerpts.excerpt([text, *filter(None, (clip.source_url, clip.label))], needles)
