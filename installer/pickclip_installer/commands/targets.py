"""The arguments that say which files a command edits."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from pickclip_installer.clients import CLIENTS, FAMILIES
from pickclip_installer.clients.client import Scope
from pickclip_installer.machine import Machine
from pickclip_installer.slots import Slot, Target, TargetError

NAMES = (*FAMILIES, *CLIENTS)
CLIENT_LIST = f"Clients: {', '.join(NAMES)}."

dry_run_option = click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
clients_argument = click.argument(
    "names", metavar="CLIENT...", nargs=-1, required=True, type=click.Choice(NAMES, case_sensitive=False)
)


def target_options(command: Callable[..., Any]) -> Callable[..., Any]:
    scope = click.option(
        "--scope",
        type=click.Choice(Scope, case_sensitive=False),
        help="user: everywhere (the default). project: this folder's shared file. local: this project, for you alone.",
    )
    file = click.option(
        "--file",
        type=click.Path(dir_okay=False, readable=False, path_type=Path),
        help="Edit this file instead, in the client's format.",
    )
    return scope(file(command))


def chosen_slots(
    names: Sequence[str], scope: Scope | None, file: Path | None, machine: Machine, *, present_only: bool
) -> list[Slot]:
    if scope and file:
        raise click.UsageError("--scope and --file both choose the file to edit. Give one of them.")
    target = Target(scope or Scope.USER, file and Path(os.path.abspath(os.path.expanduser(file))))
    try:
        return target.slots(target.clients(names, machine if present_only else None), machine)
    except TargetError as error:
        raise click.UsageError(str(error)) from error
