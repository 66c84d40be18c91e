"""Items in the JSON shapes that tools and commands share."""

from typing import Any

from pickclip_core.vault.model import Item, Note, Request, Snippet
from pickclip_core.vault.store import Vault


def summary(vault: Vault, item: Item) -> dict[str, Any]:
    if isinstance(item.body, Request):
        particular: dict[str, Any] = {"method": item.body.method, "url": item.body.url, "folderId": item.folder_id}
    else:
        languages = [each.language for each in item.body.fragments] if isinstance(item.body, Snippet) else ["markdown"]
        particular = {**_filing(vault, item), "languages": list(dict.fromkeys(languages))}
    return {**identity(item), **particular, **_times(item), "pendingCloudDownload": False}


def whole(vault: Vault, item: Item) -> dict[str, Any]:
    if isinstance(item.body, Request):
        auth = item.body.auth.model_dump(mode="json", exclude_none=True)
        particular = {**item.body.model_dump(mode="json"), "auth": auth, "folderId": item.folder_id}
    elif isinstance(item.body, Note):
        particular = {**_filing(vault, item), **item.body.model_dump(mode="json", include={"content", "properties"})}
    else:
        particular = {**_filing(vault, item), "contents": item.body.model_dump(mode="json")["fragments"]}
    flags = {"isFavorites": int(item.is_favorite), "isDeleted": int(item.is_deleted)}
    common = {**identity(item), "description": item.description, **flags, **_times(item)}
    return {**particular, **common, "contentRevision": item.revision}


def saved(item: Item) -> dict[str, Any]:
    return {**identity(item), "folderId": item.folder_id, "contentRevision": item.revision}


def identity(item: Item) -> dict[str, Any]:
    return {"type": item.type, "id": item.id, "name": item.name}


def _filing(vault: Vault, item: Item) -> dict[str, Any]:
    folder = None if item.folder_id is None else vault.folders.get(item.space, item.folder_id)
    return {"folder": folder and {"id": folder.id, "name": folder.name}, "tags": [vars(tag) for tag in item.tags]}


def _times(item: Item) -> dict[str, int]:
    return {"createdAt": item.created_at, "updatedAt": item.updated_at}
