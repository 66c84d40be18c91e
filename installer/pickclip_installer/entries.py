"""What a slot holds now, whose it is, and what it should hold."""

import contextlib
import difflib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from pickclip_core.errors import PickclipError
from pickclip_core.home import Home
from pickclip_installer import config_file, receipts
from pickclip_installer.bridge import EntryOptions, Launch
from pickclip_installer.config_file import Snapshot
from pickclip_installer.formats.base import Entry, UnreadableConfigError
from pickclip_installer.formats.proof import UnprovenEditError, lookup
from pickclip_installer.receipts import Receipt
from pickclip_installer.slots import Slot

MASK = "********"


@dataclass(frozen=True)
class Found:
    slot: Slot
    file: Snapshot
    text: str
    entry: Any
    """Whatever lies under our name, or None."""
    receipt: Receipt | None

    @property
    def launch(self) -> Launch | None:
        return self.slot.client.shape.launch(self.entry)

    @property
    def is_ours(self) -> bool:
        if not (launch := self.launch):
            return False
        return launch.is_our_bridge or (self.receipt is not None and self.receipt.address == launch.command)

    @property
    def is_foreign(self) -> bool:
        return self.entry is not None and not self.is_ours

    @property
    def options(self) -> EntryOptions:
        """The options in force. The receipt stands in for an entry that vanished, so that it comes back no wider."""
        if self.is_ours and self.launch:
            return EntryOptions(self.slot.toolset, self.launch.is_read_only)
        return self.receipt.options if self.receipt else EntryOptions(self.slot.toolset)

    def updated(self, fresh: Entry) -> Entry:
        """`fresh`, with the keys that the user added to an entry of ours. No key of an old transport stays."""
        if not self.is_ours:
            return fresh
        stale = self.slot.client.shape.transport_keys - fresh.keys()
        kept = {key: value for key, value in self.entry.items() if key not in stale}
        if all(kept.get(key) == value for key, value in fresh.items()):
            return kept
        if kept.keys() <= fresh.keys():
            return fresh
        import jsonmerge

        merged: Entry = jsonmerge.merge(kept, fresh)
        return merged

    def diff(self, after: Entry | None, plain: Collection[str] = ()) -> str:
        """The change to our entry alone. Any text may be a secret, so only `plain` and the commands show."""
        plain = [*plain, *self.slot.client.shape.stdio_keys.values(), "--read-only"]
        if self.launch and "=" not in self.launch.command:
            plain.append(self.launch.command)
        old, new = (
            [] if entry is None else self.slot.client.format.snippet(self.slot.key, _masked(entry, plain)).splitlines()
            for entry in (self.entry, after)
        )
        path = str(self.slot.place.path)
        return "\n".join(difflib.unified_diff(old, new, path, path, lineterm="", n=len(old)))


def inspect(home: Home, slot: Slot) -> Found:
    file = config_file.read(slot.place)
    text = file.text()
    with naming_the_file(slot):
        entry = lookup(slot.client.format.parse(text), slot.key)
    return Found(slot, file, text, entry, receipts.find(home, slot))


@contextlib.contextmanager
def naming_the_file(slot: Slot) -> Iterator[None]:
    """Formats see only text, so their errors get the path here."""
    try:
        yield
    except UnreadableConfigError as error:
        raise PickclipError(
            f"{slot.place.path} is not a valid config for {slot.client.title}. {error.cause}",
            "The file was left as it is. Correct it and try again.",
        ) from error
    except UnprovenEditError as error:
        raise PickclipError(f"{slot.place.path} was left as it is. {error}") from error


def _masked(value: Any, plain: Collection[str]) -> Any:
    if isinstance(value, dict):
        return {key: _masked(item, plain) for key, item in value.items()}
    if isinstance(value, list):
        return [_masked(item, plain) for item in value]
    return MASK if isinstance(value, str) and value not in plain else value
