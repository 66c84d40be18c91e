"""`pickclip-setup uninstall`."""

import sys
from pathlib import Path

import click

from pickclip_core.home import Home
from pickclip_core.terminal import say
from pickclip_installer import receipts
from pickclip_installer.changes.edits import RemoveEntry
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


@click.command("uninstall", epilog=CLIENT_LIST)
@clients_argument
@target_options
@dry_run_option
def command(names: tuple[str, ...], scope: Scope | None, file: Path | None, dry_run: bool) -> None:
    """Take Pickclip out of AI clients' config files.

    The rest of each file, your history and the daemon stay as they are.
    """
    home = Home.find()
    slots = chosen_slots(names, scope, file, Machine.current(), present_only=False)

    edits = carry_out([RemoveEntry(home, slot) for slot in slots], dry_run=dry_run)

    clients = [slot.client for slot in slots]
    for receipt in receipts.everywhere(home):
        if receipt.slot.client in clients and receipt.slot not in slots:
            say(f"Note: {receipt.slot.name} was also installed in {receipt.slot}; --scope or --file reaches that.")
    if not dry_run and any(outcome.changed for _, outcome in edits.done):
        say("A client that is open may keep its access until you restart it.")
        say("Your history is kept, and a running Pickclip goes on recording. `pickclip-setup agent stop` stops it.")
    if edits.failed:
        sys.exit(1)
