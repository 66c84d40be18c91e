"""Arguments and results that several of the vault's tools have."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints

from pickclip_core.errors import CodedError
from pickclip_core.server.toolsets.arguments import CamelArguments, Nullable
from pickclip_core.server.toolsets.budget import as_text
from pickclip_core.server.toolsets.declaration import Reply
from pickclip_core.vault.names import MAX_NAME

MAX_RESULT_BYTES = 2 << 20

Id = Annotated[int, Field(ge=1, lt=1 << 53)]
Name = Annotated[
    str,
    StringConstraints(strip_whitespace=True, max_length=MAX_NAME),
    Field(description='Also a file name: none of # < > : " / \\ [ ] ^ | ? *, and no dot at either end.'),
]
FolderId = Annotated[Id | None, Nullable, Field(description="A folder's id, or null for the Inbox.")]
Revision = Annotated[str, Field(description="The contentRevision from get_item.")]
Status = Annotated[Literal["active", "trash"], Field(description="trash lists the Trash instead.")]


class ById(CamelArguments):
    id: Id


class Paged(CamelArguments):
    offset: int = Field(default=0, ge=0, lt=1 << 53, description="The previous page's nextOffset.")
    limit: int = Field(default=20, ge=1, le=100)

    def page(self, fetch: Callable[[int, int], list[dict[str, Any]]]) -> dict[str, Any]:
        """`fetch` takes an offset and a limit."""
        items = fetch(self.offset, self.limit + 1)
        more = len(items) > self.limit
        return {"items": items[: self.limit], "hasMore": more, "nextOffset": self.offset + self.limit if more else None}


def reply(data: object) -> Reply:
    if len(as_text(data).encode()) > MAX_RESULT_BYTES:
        raise CodedError("CONTENT_TOO_LARGE", "The result is larger than 2 MiB.", "Ask for a smaller page.")
    return Reply(data)
