import sys

import click

from pickclip_core.actions import runner
from pickclip_core.clipboard.backend import MAX_TEXT_BYTES, Content, Text
from pickclip_core.commands import live
from pickclip_core.commands.input import decode, read_stdin, text_argument
from pickclip_core.history.store import open_history
from pickclip_core.home import Home
from pickclip_core.terminal import json_option, print_json, print_text, say

ENGINE_SECONDS = 600


@click.command("run")
@click.argument("action", type=text_argument)
@click.option("--clip", "clip_id", metavar="ID", type=text_argument, help="Run on this clip.")
@click.option("--language", type=text_argument, help="The language for translate.")
@click.option("--push", is_flag=True, help="Also put the result on the clipboard.")
@json_option
def command(action: str, clip_id: str | None, language: str | None, push: bool, as_json: bool) -> None:
    """Run an action, and print the result.

    It runs on a clip, else on the text that is piped in, else on the clipboard. `pickclip actions list` names them.
    """
    home = Home.find()
    job = runner.prepare(home, action, language=language, timeout=ENGINE_SECONDS)
    # A hotkey or a script gives an empty stdin, and means the clipboard.
    piped = b"" if clip_id is not None or sys.stdin.isatty() else read_stdin(MAX_TEXT_BYTES)
    before = live.current_id(home) if push else None
    source: dict[str, object] = {}
    content: Content
    if clip_id is not None:
        with open_history(home) as history:
            clip = history.starting_with(clip_id)
            content, is_secret, source = history.content(clip), clip.hidden, {"clipId": clip.id}
    elif piped:
        content, is_secret = Text(decode(piped)), False
    else:
        (content, is_secret), source = live.read(home), {"currentClipboard": True}
    result = job.run(content)

    note = None
    if push and not result:
        note = runner.EMPTY_NOTE
    elif push and not live.write(home, Text(result), job.title, concealed=is_secret, replacing=before):
        note = runner.RACE_NOTE
    if as_json:
        pushing = {"pushedToClipboard": push and not note, **({"pushNote": note} if note else {})}
        print_json({"action": job.title, "result": result, **pushing, **source})
        return
    print_text(result)
    if note:
        say(note)
