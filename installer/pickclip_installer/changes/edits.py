"""Putting an entry into a client's file, and taking it out."""

import contextlib
import dataclasses
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from pickclip_core.errors import PickclipError
from pickclip_core.home import Home
from pickclip_installer import config_file, receipts
from pickclip_installer.bridge import EntryOptions, Launch, arguments
from pickclip_installer.config_file import FileChangedError
from pickclip_installer.entries import Found, inspect, naming_the_file
from pickclip_installer.formats.base import Edit, Entry
from pickclip_installer.formats.proof import checked_put, checked_remove
from pickclip_installer.plan import Outcome
from pickclip_installer.receipts import Receipt
from pickclip_installer.slots import Slot

ATTEMPTS = 10


@dataclass(frozen=True)
class _Draft:
    launch: Launch
    entry: Entry
    receipt: Receipt
    text: str | None
    """None if the file is right as it is."""


@dataclass(frozen=True)
class PutEntry:
    home: Home
    slot: Slot
    program: Path
    read_only: bool | None = None
    """None keeps what the entry has."""
    force: bool = False

    def preview(self) -> Outcome:
        found = inspect(self.home, self.slot)
        draft = self._draft(found)
        if draft.text is None:
            return self._unchanged()
        verb = "add {} to" if found.entry is None else "update {} in" if found.is_ours else "replace {} in"
        diff = found.diff(draft.entry, plain=(draft.launch.command, *draft.launch.args))
        summary = f"Would {verb.format(self.slot.name)} {self.slot}.\n{diff}".rstrip()
        return Outcome(summary, notes=_conversion(found, "would be"))

    def apply(self) -> Outcome:
        return _until_undisturbed(self._apply_once)

    def _apply_once(self) -> Outcome:
        found = inspect(self.home, self.slot)
        draft = self._draft(found)
        self.home.create()  # so that no entry is written whose receipt has nowhere to go
        if draft.text is not None:
            config_file.replace(self.home, found.file, draft.text.encode())
        if draft.receipt != found.receipt:
            receipts.save(self.home, draft.receipt)
        if draft.text is None:
            return self._unchanged()
        notes = _conversion(found, "was")
        if found.is_foreign:
            notes += (f"The entry that was there is in a backup, under {self.home.private / 'backups'}.",)
        verb = "Added {} to" if found.entry is None else "Updated {} in" if found.is_ours else "Replaced {} in"
        return Outcome(f"{verb.format(self.slot.name)} {self.slot}.", notes=notes)

    def _unchanged(self) -> Outcome:
        return Outcome(f"{self.slot.name} is already in {self.slot}.", changed=False)

    def _draft(self, found: Found) -> _Draft:
        slot = self.slot
        if found.is_foreign and not self.force:
            raise PickclipError(
                f'{slot} already has a server named "{slot.name}" that this Pickclip did not install.',
                "Pass --force to replace it; the file is backed up first.",
            )
        options = self._options(found)
        launch = Launch(str(self.program), arguments(self.home, options))
        fresh = slot.client.shape.stdio(launch)
        entry = found.updated(fresh)
        edit = Edit(found.text, {})
        with _offering_snippet(slot, fresh):
            if entry != found.entry:
                with naming_the_file(slot):
                    edit = checked_put(slot.client.format, found.text, slot.key, entry)
            if needs_writing := edit.text.encode() != found.file.data:
                found.file.require_writable()
        undo, created = edit.undo, found.file.missing()
        if found.receipt:
            created = created or found.receipt.created
            undo = found.receipt.undo if found.is_ours else undo
        receipt = Receipt(slot, options, launch.command, undo, created)
        return _Draft(launch, entry, receipt, edit.text if needs_writing else None)

    def _options(self, found: Found) -> EntryOptions:
        if self.read_only is None:
            return found.options
        return dataclasses.replace(found.options, read_only=self.read_only)


@dataclass(frozen=True)
class RemoveEntry:
    home: Home
    slot: Slot

    def preview(self) -> Outcome:
        found = inspect(self.home, self.slot)
        if not found.is_ours:
            return self._unchanged(found)
        self._draft(found)
        diff = found.diff(None, plain=arguments(self.home, found.options))
        summary = f"Would remove {self.slot.name} from {self.slot}.\n{diff}"
        return Outcome(summary, notes=_conversion(found, "would be"))

    def apply(self) -> Outcome:
        return _until_undisturbed(self._apply_once)

    def _apply_once(self) -> Outcome:
        found = inspect(self.home, self.slot)
        if not found.is_ours:
            receipts.forget(self.home, self.slot)
            return self._unchanged(found)
        text = self._draft(found)
        created = found.receipt.created if found.receipt else ()
        if not text and found.file.real in created:
            config_file.delete(self.home, found.file, folders=created[1:])
        else:
            config_file.replace(self.home, found.file, text.encode())
        if found.receipt:
            receipts.hand_over(self.home, found.receipt)
        receipts.forget(self.home, self.slot)
        return Outcome(f"Removed {self.slot.name} from {self.slot}.", notes=_conversion(found, "was"))

    def _unchanged(self, found: Found) -> Outcome:
        if found.is_foreign:
            return Outcome(f'Left "{self.slot.name}" in {self.slot}: this Pickclip did not install it.', changed=False)
        return Outcome(f"{self.slot.name} is not in {self.slot}.", changed=False)

    def _draft(self, found: Found) -> str:
        found.file.require_writable()
        undo = found.receipt.undo if found.receipt else {}
        with naming_the_file(self.slot):
            return checked_remove(self.slot.client.format, found.text, self.slot.key, undo)


def _until_undisturbed(attempt: Callable[[], Outcome]) -> Outcome:
    """Plan again from what another program has just written, rather than write over it."""
    for _ in range(ATTEMPTS - 1):
        with contextlib.suppress(FileChangedError):
            return attempt()
    return attempt()


@contextlib.contextmanager
def _offering_snippet(slot: Slot, entry: Entry) -> Iterator[None]:
    try:
        yield
    except PickclipError as error:
        snippet = slot.client.format.snippet(slot.key, entry)
        raise PickclipError(error.cause, f"{error.next_step} To add it by hand:\n{snippet}".strip()) from error


def _conversion(found: Found, tense: str) -> tuple[str, ...]:
    if found.file.encoding == "utf-8":
        return ()
    old = "UTF-8 with a byte order mark" if found.file.encoding == "utf-8-sig" else found.file.encoding.upper()
    return (f"The file {tense} converted from {old} to plain UTF-8, which every client can read.",)
