import click

from pickclip_core.commands.input import text_argument
from pickclip_core.commands.marking import id_argument, mark
from pickclip_core.errors import PickclipError

MAX_LABEL = 200


@click.command("label")
@id_argument
@click.argument("text", type=text_argument)
def command(clip_id: str, text: str) -> None:
    """Give a clip a label. An empty TEXT removes it."""
    if len(text := text.strip()) > MAX_LABEL:
        raise PickclipError(f"A label can have at most {MAX_LABEL} characters, not {len(text):,}.")
    mark(clip_id, "is labelled" if text else "has no label", label=text or None)
