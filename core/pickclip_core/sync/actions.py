"""Custom actions. Each computer tells of all that it knows, and of each the version with the highest stamp wins."""

import dataclasses
import json
import time
from typing import Any

import apsw

from pickclip_core.actions.action import MAX_NAME, Action
from pickclip_core.actions.store import Actions
from pickclip_core.storage.database import transaction

_TRAVELLING = ("name", "instructions", "script", "destination", "engine", "context", "examples")


class SharedActions:
    """`agreed` is an action as the computers have it, or NULL once deleted; `here` is what it was stored as."""

    def __init__(self, db: apsw.Connection, store: apsw.Connection) -> None:
        """`db` is the history's database, and `store` that of the actions."""
        self._db, self._store_db = db, store
        self._actions = Actions(store)

    def fill_new_store(self, computer: str) -> None:
        """A store that has replaced a damaged one is empty, though nobody has deleted an action. It lacks our mark."""
        if not self._store_db.pragma("application_id"):
            with transaction(self._db):
                told = self.told()
                self._db.execute("DELETE FROM sync_actions")
                self.take(told, computer)
            self._store_db.pragma("application_id", 1)

    def note(self) -> None:
        now = {action.id: _written(action) for action in self._actions.all()}
        known = {row[0]: row[1:] for row in self._db.execute("SELECT id, stamp, here FROM sync_actions")}
        for action_id in now.keys() | known.keys():
            stamp, here = known.get(action_id, (0, None))
            if now.get(action_id) != here:
                stamp = max(stamp + 1, round(time.time() * 1000))
                self._store(action_id, stamp, now.get(action_id), now.get(action_id), is_due=True)

    def is_due(self) -> bool:
        return bool(self._db.execute("SELECT 1 FROM sync_actions WHERE is_due LIMIT 1").get)

    def told(self) -> list[Any]:
        return list(self._db.execute("SELECT id, stamp, agreed FROM sync_actions"))

    def were_told(self) -> None:
        self._db.execute("UPDATE sync_actions SET is_due = FALSE WHERE is_due")

    def take(self, told: list[Any], computer: str) -> None:
        """One that arrives is not approved. If another action has its name, it gets its computer's name too."""
        for action_id, stamp, agreed in told:
            sql = "SELECT stamp, coalesce(agreed, '') FROM sync_actions WHERE id = ?"
            if (stamp, agreed or "") <= (self._db.execute(sql, (action_id,)).get or (0, "")):
                continue
            here, stored = None, self._actions.find(action_id)
            if agreed is None and stored:
                self._actions.delete(action_id)
            elif agreed and (action := self._with_free_name(_read(action_id, agreed), computer)):
                if (here := _written(action)) != (stored and _written(stored)):
                    self._actions.add(action)
            elif stored:
                here = _written(stored)
            self._store(action_id, stamp, agreed, here, is_due=False)

    def _with_free_name(self, action: Action, computer: str) -> Action | None:
        """None if the same action is here under another id."""
        other = self._actions.find(action.name)
        if other is None or other.id == action.id:
            return action
        if _written(other) == _written(action):
            return None
        for suffix in (computer[:30], action.id[:8]):
            name = f"{action.name[: MAX_NAME - 33]} ({suffix})"
            if (other := self._actions.find(name)) is None or other.id == action.id:
                return dataclasses.replace(action, name=name)
        return None

    def _store(self, action_id: str, stamp: int, agreed: str | None, here: str | None, *, is_due: bool) -> None:
        self._db.execute("REPLACE INTO sync_actions VALUES (?, ?, ?, ?, ?)", (action_id, stamp, agreed, here, is_due))


def _written(action: Action) -> str:
    return json.dumps({key: getattr(action, key) for key in _TRAVELLING})


def _read(action_id: str, written: str) -> Action:
    fields = {key: value for key, value in json.loads(written).items() if key in _TRAVELLING}
    return Action(action_id, examples=tuple(map(tuple, fields.pop("examples"))), **fields)
