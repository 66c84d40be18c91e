import click

from pickclip_core import control
from pickclip_core.history import pausing
from pickclip_core.home import Home
from pickclip_core.terminal import say


@click.command("resume")
def command() -> None:
    """Record copies again."""
    home = Home.find()
    pausing.resume(home)
    if control.status(home):
        say("Recording is on.")
    else:
        say("Recording is not paused, but the daemon is not running. `pickclip-setup agent start` starts it.")
