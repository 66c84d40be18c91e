"""OpenClaw. Its gateway does not start if the file has a key that it does not know."""

from pathlib import Path

from pickclip_installer.clients.client import Client, Place, Scope
from pickclip_installer.clients.shape import Shape
from pickclip_installer.formats.json5 import JSON5
from pickclip_installer.machine import Machine


def _folder(machine: Machine) -> Path:
    profile = machine.environment.get("OPENCLAW_PROFILE") or "default"
    name = ".openclaw" if profile.lower() == "default" else f".openclaw-{profile}"
    home = machine.folder("OPENCLAW_HOME", tilde=True) or machine.home
    return machine.folder("OPENCLAW_STATE_DIR", tilde=True) or home / name


def _file(machine: Machine) -> Path:
    return machine.folder("OPENCLAW_CONFIG_PATH", tilde=True) or _folder(machine) / "openclaw.json"


CLIENT = Client(
    name="openclaw",
    title="OpenClaw",
    format=JSON5,
    shape=Shape(http_keys={"transport": "streamable-http"}),
    places={Scope.USER: lambda machine: [Place(_file(machine), ("mcp", "servers"))]},
    is_present=lambda machine: machine.has_data(_folder(machine), _file(machine)) or machine.has_program("openclaw"),
    restart="Restart OpenClaw's gateway.",
    no_link="Put the file itself there, or name it in OPENCLAW_CONFIG_PATH.",
)
