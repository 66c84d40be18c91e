"""A recipe: the ways to ask for one transform, and the code that does it."""

import enum
import re
from dataclasses import dataclass
from functools import cached_property


class Shape(enum.Enum):
    """What the text is between two steps, which decides what "them" or a bare "sort" can mean."""

    UNKNOWN = enum.auto()
    LINES = enum.auto()
    WHOLE = enum.auto()
    COUNT = enum.auto()


@dataclass(frozen=True)
class Recipe:
    title: str
    pattern: str  # matches a whole clause; each named group becomes a variable of the script
    code: str  # reads `text` and assigns to it
    takes: Shape | None = None
    gives: Shape | None = None
    after: Shape | None = None  # the clause has this meaning only after a step that gave this shape
    family: str = ""  # an instruction has at most one step of a family

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self.pattern)


@dataclass(frozen=True)
class Step:
    recipe: Recipe
    values: dict[str, str | int]


def on_lines(title: str, pattern: str, expression: str, *, after: Shape | None = None, family: str = "") -> Recipe:
    """A recipe whose expression makes new lines out of `lines`."""
    code = f"lines = lines_of(text)\ntext = rejoin({expression}, text)"
    return Recipe(title, pattern, code, takes=Shape.LINES, gives=Shape.LINES, after=after, family=family)
