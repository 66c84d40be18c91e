"""`pickclip-setup install`."""

import sys
from pathlib import Path

import click

from pickclip_core.home import Home
from pickclip_core.terminal import say
from pickclip_installer import bridge
from pickclip_installer.changes.edits import PutEntry
from pickclip_installer.clients.client import Scope
from pickclip_installer.commands.targets import (
    CLIENT_LIST,
    chosen_slots,
    clients_argument,
    dry_run_option,
    target_options,
)
from pickclip_installer.machine import Machine
from pickclip_installer.plan import carry_out
from pickclip_installer.slots import Slot


@click.command("install", epilog=CLIENT_LIST)
@clients_argument
@target_options
@click.option(
    "--read-only/--read-write",
    default=None,
    help="Whether the client may only read. An entry keeps its choice; a new one is read-write.",
)
@click.option("--config-only", is_flag=True, help="Edit the client's file and do nothing else.")
@click.option("--force", is_flag=True, help="Replace somebody else's entry of the same name.")
@dry_run_option
def command(
    names: tuple[str, ...],
    scope: Scope | None,
    file: Path | None,
    read_only: bool | None,
    config_only: bool,
    force: bool,
    dry_run: bool,
) -> None:
    """Connect AI clients to your clipboard.

    Adds Pickclip to each client's config file, switches AI Tools on, starts the daemon and tests the connection.
    `claude` means the Claude apps found on this machine.
    """
    home, machine = Home.find(), Machine.current()
    slots = chosen_slots(names, scope, file, machine, present_only=True)
    program = bridge.find_program()
    absent = {slot.client.title: None for slot in slots if not file and not slot.client.is_present(machine)}

    edits = carry_out([PutEntry(home, slot, program, read_only, force) for slot in slots], dry_run=dry_run)
    ready = [edit.slot for edit, _ in edits.done]
    if ready and not config_only:  # with no entry written, nobody has a use for a recording
        ready = _connect(home, ready, machine, dry_run)

    for title in absent:
        say(f"Note: {title} was not found on this machine. Its entry is for when it is installed.")
    if ready and not dry_run:
        if scope is Scope.PROJECT:
            say("The entry holds a path on this machine, and the client may ask you to approve it.")
        if config_only:
            say("Nothing was started or tested. If AI Tools is off, `pickclip-setup enable` switches it on.")
        changed = {edit.slot.client.name for edit, outcome in edits.done if outcome.changed}
        for client in {slot.client.name: slot.client for slot in ready}.values():
            say(f"{'Next' if client.name in changed else 'If Pickclip is not listed yet'}: {client.restart}")
    if len(ready) < len(slots):
        sys.exit(1)


def _connect(home: Home, slots: list[Slot], machine: Machine, dry_run: bool) -> list[Slot]:
    """The slots whose entries work."""
    from pickclip_installer.changes.serving import ProveEntry, StartServing

    if carry_out([StartServing(home)], dry_run=dry_run).failed:
        return []
    proofs = carry_out([ProveEntry(home, slot, machine) for slot in slots], dry_run=dry_run)
    return [proof.slot for proof, _ in proofs.done]
