"""An item or a list as Markdown, for a person to attach to a chat."""

from pickclip_core.access.scopes import LIBRARY_READ
from pickclip_core.library import views
from pickclip_core.library.store import open_library
from pickclip_core.server.toolsets.declaration import Context, Listed, ResourceType


def _read_item(context: Context, item_id: str) -> str:
    with open_library(context.home) as library:
        return views.item_markdown(library, library.items.get(item_id))


def _read_list(context: Context, list_id: str) -> str:
    with open_library(context.home) as library:
        return views.list_markdown(library, library.lists.get(list_id))


def _lists(context: Context) -> list[Listed]:
    with open_library(context.home) as library:
        return [Listed(each.id, each.name, each.purpose) for each in library.lists.all()]


RESOURCES = (
    ResourceType("item", "A saved item: its title, link, note and kept text.", (LIBRARY_READ,), _read_item),
    ResourceType("list", "A list in order, with its notes and ticks.", (LIBRARY_READ,), _read_list, _lists),
)
