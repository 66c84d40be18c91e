import click

from pickclip_core.commands.marking import id_argument, mark


@click.command("pin")
@id_argument
def command(clip_id: str) -> None:
    """Keep a clip, whatever the history's limits."""
    mark(clip_id, "is pinned", pinned=True)
