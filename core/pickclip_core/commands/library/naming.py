"""How the library's items and lists are named on the command line."""

from collections.abc import Callable

import click

from pickclip_core.commands.input import text_argument
from pickclip_core.errors import PickclipError
from pickclip_core.folding import fold
from pickclip_core.library.model import Item, ItemList
from pickclip_core.library.store import Library

item_argument = click.argument("prefix", metavar="ID", type=text_argument)


def up_to(length: int) -> Callable[[str], str]:
    """A click type."""

    def text(value: str) -> str:
        if not 0 < len(value := text_argument(value).strip()) <= length:
            raise ValueError(f"give 1 to {length:,} characters")
        return value

    return text


def find_item(library: Library, prefix: str) -> Item:
    """The one item whose id starts so, also in the bin."""
    start = prefix.strip().lower()
    found = list(library.items.select("id >= ? AND id < ?", [start, f"{start}~"], limit=2)) if start else []
    if len(found) > 1:
        raise PickclipError(f"Several items have an id that starts with {prefix!r}.", "Give more of the id.")
    if not found:
        raise PickclipError(f"No item has an id that starts with {prefix!r}.", "`pickclip library search` finds items.")
    return found[0]


def find_list(library: Library, name: str) -> ItemList | None:
    """By its name, or by eight or more characters of its id."""
    wanted, lists = fold(name), library.lists.all()
    found = [each for each in lists if fold(each.name) == wanted]
    found = found or [each for each in lists if len(wanted) >= 8 and each.id.startswith(wanted)]
    if len(found) > 1:
        ids = ", ".join(each.id for each in found)
        raise PickclipError(f"Several lists are named {name!r}.", f"Give one of {ids}.")
    return next(iter(found), None)


def existing_list(library: Library, name: str) -> ItemList:
    if found := find_list(library, name):
        return found
    raise PickclipError(f"There is no list {name!r}.", "`pickclip library list --lists` shows them all.")
