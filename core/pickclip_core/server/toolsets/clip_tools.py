"""The tools that read the clipboard and its history, and the one that writes to it."""

from typing import Annotated, Any

from pydantic import Field

from pickclip_core.access.scopes import CLIPBOARD_READ, CLIPBOARD_WRITE
from pickclip_core.clipboard import desktops
from pickclip_core.clipboard.backend import Content, Image, Text
from pickclip_core.clipboard.watch import Copy
from pickclip_core.history.clip import MAX_LIST, ClipType
from pickclip_core.history.store import open_history
from pickclip_core.server.toolsets import budget
from pickclip_core.server.toolsets.arguments import Arguments
from pickclip_core.server.toolsets.declaration import Context, Reply, Tool

Limit = Annotated[int, Field(ge=1, le=MAX_LIST, description="The most clips to return.")]
Offset = Annotated[int, Field(ge=0, description="Where to go on in a long text: the previous result's nextOffset.")]
_QUERY = "Text that the clip must contain, ignoring case. Taken literally: no wildcards or operators."


class ListArguments(Arguments):
    limit: Limit = 20
    query: str | None = Field(default=None, description=_QUERY)
    type: ClipType | None = Field(default=None, description="Only text clips, or only images.")


class SearchArguments(Arguments):
    query: str = Field(min_length=1, description=_QUERY)
    limit: Limit = 20


class ItemArguments(Arguments):
    id: str = Field(description="The clip's id (a UUID), from a list or search result.")
    offset: Offset = 0


class CurrentArguments(Arguments):
    offset: Offset = 0


class PushArguments(Arguments):
    text: str = Field(min_length=1, description="The exact text to put on the clipboard.")


def list_history(context: Context, arguments: ListArguments) -> Reply:
    with open_history(context.home, with_hidden=False) as history:
        clips = history.recent(arguments.limit, query=arguments.query, type=arguments.type)
    return budget.listing(context, "items", [clip.summary() for clip in clips])


def search_history(context: Context, arguments: SearchArguments) -> Reply:
    return list_history(context, ListArguments(limit=arguments.limit, query=arguments.query))


def get_item(context: Context, arguments: ItemArguments) -> Reply:
    with open_history(context.home, with_hidden=False) as history:
        clip = history.get(arguments.id)
        content = history.content(clip)
    return _with_content(context, clip.summary(), content, arguments.offset)


def get_current(context: Context, arguments: CurrentArguments) -> Reply:
    copy = context.clipboard.current()
    note = withheld(context, copy)
    if note or copy.content is None:
        return Reply({"type": "empty", "content": None, **({"note": note} if note else {})})
    if isinstance(copy.content, Image):
        return budget.picture(context, {"type": "image"}, copy.content)
    source = {"sourceApp": copy.source_app} if copy.source_app else {}
    return budget.page(context, {"type": "text", **source}, copy.content.text, arguments.offset)


def push(context: Context, arguments: PushArguments) -> Reply:
    context.clipboard.write(Text(arguments.text), "AI Tools")
    return Reply({"pushed": True, "charCount": len(arguments.text), **push_caveat(context)})


def withheld(context: Context, copy: Copy) -> str | None:
    """Why an AI tool may not have this copy. The history is asked each time, as a clip can be hidden or deleted."""
    if copy.note or copy.content is None:
        return copy.note
    with open_history(context.home) as history:
        clip = history.matching(copy.content)
    if clip is None:
        return "The current copy is not in the history: it was deleted, or was not recorded."
    return "The current copy is hidden from AI tools." if clip.hidden else None


def push_caveat(context: Context) -> dict[str, Any]:
    return {"note": desktops.caveat(context.backend)} if context.backend == desktops.EMBEDDED else {}


def _with_content(context: Context, fields: dict[str, Any], content: Content, offset: int) -> Reply:
    if isinstance(content, Image):
        return budget.picture(context, fields, content)
    return budget.page(context, fields, content.text, offset)


_PAGES = "Very long text comes in pages: while `truncated` is true, call again with `offset` set to `nextOffset`."

TOOLS = (
    Tool(
        "list_clipboard_history",
        "List clipboard history",
        "List what the user has copied, newest first. Each item has an id, its type (text or image), when and in "
        "which app it was copied, and a preview of the first 280 characters. Pass an id to get_clipboard_item for "
        "the whole text or the image. For just the latest copy, use get_current_clipboard.",
        ListArguments,
        (CLIPBOARD_READ,),
        "reads",
        list_history,
    ),
    Tool(
        "get_clipboard_item",
        "Read one clip",
        "Read one item of the clipboard history in full: its text under `content`, or its image as a PNG. Take the "
        f"id from list_clipboard_history or search_clipboard_history. {_PAGES}",
        ItemArguments,
        (CLIPBOARD_READ,),
        "reads",
        get_item,
    ),
    Tool(
        "search_clipboard_history",
        "Search clipboard history",
        "Find earlier copies whose text contains a word or phrase, ignoring case, newest first. The whole text is "
        "searched, but only previews are returned: pass an id to get_clipboard_item for the rest. Images never match.",
        SearchArguments,
        (CLIPBOARD_READ,),
        "reads",
        search_history,
    ),
    Tool(
        "get_current_clipboard",
        "Read the clipboard",
        'Read what is on the user\'s clipboard now, text or image. Use it when the user says "what I just copied". '
        "The type is `empty` when there is nothing, or when the copy is a secret that is withheld; a `note` then "
        f"says so, and you should not ask the user to get around it. {_PAGES}",
        CurrentArguments,
        (CLIPBOARD_READ,),
        "reads",
        get_current,
    ),
    Tool(
        "push_to_clipboard",
        "Copy text for the user",
        "Put text on the user's clipboard, ready for them to paste. It replaces the current copy, which stays in "
        "the history. It does not paste or type anything.",
        PushArguments,
        (CLIPBOARD_WRITE,),
        "adds",
        push,
        idempotent=True,
    ),
)
