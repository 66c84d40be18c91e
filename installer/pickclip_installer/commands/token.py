import os
from pathlib import Path

import click

from pickclip_core import lifecycle
from pickclip_core.access import switches, token
from pickclip_core.errors import PickclipError
from pickclip_core.home import Home
from pickclip_core.terminal import print_json


@click.group("token")
def command() -> None:
    """The bearer token of HTTP clients."""


@command.command()
@click.option("--home", "root", type=click.Path(path_type=Path), help="The data folder, if not the usual one.")
def headers(root: Path | None) -> None:
    """Print the HTTP headers as JSON, for clients that ask a command.

    Like the bridge, it starts the daemon if AI Tools is on.
    """
    home = Home(Path(os.path.abspath(root))) if root else Home.find()
    if switches.AI_TOOLS not in switches.read(home):
        raise PickclipError(switches.refusal(switches.AI_TOOLS))
    lifecycle.start_on_demand(home)
    print_json({"Authorization": f"Bearer {token.current(home)}"})
