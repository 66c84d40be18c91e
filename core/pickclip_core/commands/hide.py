import click

from pickclip_core.commands.marking import id_argument, mark


@click.command("hide")
@id_argument
def command(clip_id: str) -> None:
    """Keep a clip from AI tools."""
    mark(clip_id, "is hidden from AI tools", hidden=True)
