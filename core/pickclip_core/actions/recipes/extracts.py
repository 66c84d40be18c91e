"""Extracting and counting."""

from pickclip_core.actions.recipes.phrasing import IN_TEXT
from pickclip_core.actions.recipes.recipe import Recipe, Shape

_FOUND = (
    ("URLs", "urls|links", "urls_in(text)"),
    ("e-mail addresses", "e-?mails|e-?mail addresses", "emails_in(text)"),
    ("numbers", "numbers", "numbers_in(text)"),
)
_COUNTED = (
    ("words", "words", "text.split()"),
    ("lines", "lines", "lines_of(text)"),
    ("characters", "characters|chars", "characters_of(text)"),
    *_FOUND,
)


def _extract(title: str, name: str, items: str) -> Recipe:
    pattern = rf"(?:extract|list|find|get|pull out|keep only) (?:{name}){IN_TEXT}(?:,? one per line)?"
    return Recipe(f"Extract {title}", pattern, f"text = rejoin({items}, text)", gives=Shape.LINES, family="extract")


def _count(title: str, pattern: str, expression: str, after: Shape | None = None) -> Recipe:
    return Recipe(f"Count {title}", pattern, f"text = str({expression})", gives=Shape.COUNT, after=after)


RECIPES = (
    *(_extract(*row) for row in _FOUND),
    *(
        _count(title, rf"(?:count(?: number of)?|how many) (?:{name}){IN_TEXT}", f"len({items})")
        for title, name, items in _COUNTED
    ),
    # "Extract URLs and word count" asks for two answers.
    *(_count(title, f"{title[:-1]} count", f"len({items})", Shape.UNKNOWN) for title, _, items in _COUNTED[:3]),
    _count("lines", "count them", "len(lines_of(text))", after=Shape.LINES),
)
