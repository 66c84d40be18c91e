"""A clip's text, for the tools of other toolsets."""

from pickclip_core.access.scopes import CLIPBOARD_READ
from pickclip_core.clipboard.backend import Text
from pickclip_core.history.store import open_history
from pickclip_core.server.toolsets.arguments import ArgumentsError
from pickclip_core.server.toolsets.declaration import Context


def clip_text(context: Context, clip_id: str) -> str:
    context.require([CLIPBOARD_READ])
    with open_history(context.home, with_hidden=False) as history:
        content = history.content(history.get(clip_id))
    if not isinstance(content, Text):
        raise ArgumentsError("That clip is an image, and only text can be saved.")
    return content.text
