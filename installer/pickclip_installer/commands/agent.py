import click

from pickclip_core import lifecycle
from pickclip_core.home import Home
from pickclip_core.terminal import say


@click.group("agent")
def command() -> None:
    """Start and stop the daemon."""


@command.command()
def start() -> None:
    """Start the daemon, which records the clipboard."""
    daemon = lifecycle.start(Home.find())
    say(f"The daemon is running (pid {daemon.pid}), on the {daemon.backend} clipboard.")
    for problem in daemon.problems:
        say(f"Warning: {problem}")


@command.command()
def stop() -> None:
    """Stop the daemon; AI clients cannot start it again."""
    was_running = lifecycle.stop(Home.find())
    state = "has stopped" if was_running else "was not running"
    say(f"The daemon {state}. Nothing is recorded or served until `pickclip-setup agent start`.")
