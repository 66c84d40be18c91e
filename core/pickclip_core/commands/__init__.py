"""The `pickclip` command: one module a subcommand."""

import click

from pickclip_bridge import __version__
from pickclip_core.terminal import Commands

NAMES = ("copy", "paste", "history", "search", "show", "serve")


@click.group("pickclip", cls=Commands, package=__name__, names=NAMES)
@click.version_option(__version__)
def main() -> None:
    """Your clipboard and its history, from a terminal."""
