import click

from pickclip_core.commands.marking import id_argument, mark


@click.command("unhide")
@id_argument
def command(clip_id: str) -> None:
    """Let AI tools see a clip."""
    mark(clip_id, "can be seen by AI tools", hidden=False)
