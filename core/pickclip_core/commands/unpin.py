import click

from pickclip_core.commands.marking import id_argument, mark


@click.command("unpin")
@id_argument
def command(clip_id: str) -> None:
    """Let a clip expire like the others."""
    mark(clip_id, "is not pinned", pinned=False)
