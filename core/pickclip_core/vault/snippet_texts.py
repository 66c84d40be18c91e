"""Snippets as plain texts, for the desktop app. It stays in memory, and `model` would add pydantic's 10 MiB to it."""

import json

from pickclip_core.folding import searchable
from pickclip_core.storage.home import Home
from pickclip_core.vault.schema import VAULT

_SEARCH = """
    SELECT id, name, json, (
        SELECT group_concat(tags.name, ', ' ORDER BY item_tags.rowid) FROM item_tags JOIN tags ON tags.id = tag_id
        WHERE item_tags.key = items.key AND tags.space = items.space
    )
    FROM items JOIN bodies USING (key)
    WHERE type = 'snippet' AND NOT is_deleted AND key IN (SELECT key FROM searchable WHERE instr(text, ?))
    ORDER BY updated_at DESC, id LIMIT ?
"""


def search(home: Home, query: str, limit: int) -> list[tuple[int, str, str, str]]:
    """The id, name, text and tags of the snippets that `Items.search` finds."""
    with VAULT.open(home) as connection:
        return [
            (item_id, name, "\n\n".join(each["value"] for each in json.loads(body)["fragments"]), tags or "")
            for item_id, name, body, tags in connection.execute(_SEARCH, (searchable(query).encode(), limit))
        ]
