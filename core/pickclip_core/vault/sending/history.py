"""The latest executions. Nothing is stored here before it is redacted."""

import json
from typing import Any

from pickclip_core.errors import CodedError
from pickclip_core.vault.schema import next_id
from pickclip_core.vault.store import Vault

KEPT = 200


def add(vault: Vault, summary: dict[str, Any], snapshot: dict[str, Any]) -> int:
    entry_id = next_id(vault.connection, "exchange")
    row = (entry_id, summary["requestId"], summary["requestedAt"], json.dumps(summary), json.dumps(snapshot))
    vault.connection.execute("INSERT INTO exchanges VALUES (?, ?, ?, ?, ?)", row)
    vault.connection.execute("DELETE FROM exchanges WHERE id <= ?", (entry_id - KEPT,))
    return entry_id


def listed(vault: Vault, request_id: int | None, offset: int, limit: int) -> list[dict[str, Any]]:
    sql = """SELECT id, summary FROM exchanges WHERE ?1 IS NULL OR request_id = ?1
        ORDER BY requested_at DESC, id DESC LIMIT ?2 OFFSET ?3"""
    rows = vault.connection.execute(sql, (request_id, limit, offset))
    return [{"id": entry_id, **json.loads(summary)} for entry_id, summary in rows]


def snapshot(vault: Vault, entry_id: int) -> dict[str, Any]:
    for (text,) in vault.connection.execute("SELECT snapshot FROM exchanges WHERE id = ?", (entry_id,)):
        return {"id": entry_id, **json.loads(text)}
    raise CodedError(
        "HISTORY_SNAPSHOT_UNAVAILABLE", f"The history has no entry {entry_id}. It keeps the latest {KEPT}."
    )
