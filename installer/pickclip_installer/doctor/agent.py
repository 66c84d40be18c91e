"""Whether the daemon will start at the next login."""

import html
import re
from collections.abc import Iterator
from pathlib import Path

from pickclip_core import lifecycle
from pickclip_core.home import Home
from pickclip_installer import agents
from pickclip_installer.changes.agent import RegisterAgent
from pickclip_installer.changes.repairs import may_start
from pickclip_installer.doctor.finding import Finding
from pickclip_installer.machine import Machine

_INSTALL = "Run `pickclip-setup agent install` from a terminal on your desktop."


def check(home: Home, machine: Machine) -> Iterator[Finding]:
    state = agents.state(home, machine)
    # Registering may start the daemon.
    fix = RegisterAgent(home, machine) if may_start(home) and agents.choose(home, machine) else None
    if state.kind is None:
        yield Finding("agent", "ok", "No login agent can be registered here. Bridges start the daemon on demand.")
    elif state.outdated and _names_another_python(Path(state.path or "")):
        yield Finding("agent", "fail", f"The login agent ({state.path}) points at an old environment.", _INSTALL, fix)
    elif state.outdated:  # no repair, since the person may have switched it off in the system's settings
        yield Finding("agent", "warn", f"The login agent ({state.path}) is switched off, or was changed.", _INSTALL)
    elif state.registered:
        yield Finding("agent", "ok", f"The login agent is registered ({state.kind}).")
    elif state.wanted:
        message = "The login agent is missing, so nothing is recorded until a client starts the daemon."
        yield Finding("agent", "warn", message, _INSTALL, fix)
    else:
        yield Finding("agent", "ok", "No login agent was asked for. Bridges start the daemon on demand.")


def _names_another_python(file: Path) -> bool:
    """Each kind of file escapes punctuation in its own way, so that is left out of the comparison."""
    if not file.is_file():
        return False
    ours, text = lifecycle.daemon_command()[0], html.unescape(file.read_text("utf-8", "replace"))
    return re.sub(r"\W", "", ours) not in re.sub(r"\W", "", text)
