"""Mistral Vibe. It reads a project's file before the user's."""

import shlex
from pathlib import Path

from pickclip_installer.clients.client import Client, Place, Scope
from pickclip_installer.clients.shape import Shape
from pickclip_installer.formats.base import Entry
from pickclip_installer.formats.toml_list import TomlListFormat
from pickclip_installer.machine import Machine
from pickclip_installer.program.bridge import Launch

_KEY = "mcp_servers"


class _VibeShape(Shape):
    """Vibe splits a command as a shell would, at spaces and backslashes, unless it is given as a list."""

    def stdio(self, launch: Launch, name: str) -> Entry:
        entry = super().stdio(launch, name)
        return entry if shlex.quote(launch.command) == launch.command else {**entry, "command": [launch.command]}

    def launch(self, entry: object) -> Launch | None:
        if isinstance(entry, dict) and isinstance(words := entry.get("command"), list) and words:
            args = entry.get("args")
            entry = {**entry, "command": words[0], "args": words[1:] + (args if isinstance(args, list) else [])}
        return super().launch(entry)


def _folder(machine: Machine) -> Path:
    return machine.folder("VIBE_HOME", tilde=True) or machine.home / ".vibe"


CLIENT = Client(
    name="vibe",
    title="Mistral Vibe",
    format=TomlListFormat(_KEY),
    shape=_VibeShape({"transport": "stdio"}, {"transport": "streamable-http"}, name_key="name"),
    places={
        Scope.USER: lambda machine: [Place(_folder(machine) / "config.toml", (_KEY,))],
        Scope.PROJECT: lambda machine: [Place(machine.cwd / ".vibe" / "config.toml", (_KEY,))],
    },
    is_present=lambda machine: machine.has_data(_folder(machine)) or machine.has_program("vibe"),
    restart="Restart Vibe.",
)
