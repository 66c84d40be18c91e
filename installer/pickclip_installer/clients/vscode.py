"""Visual Studio Code, and GitHub Copilot's command line, whose file it reads too.

Each profile of VS Code has a file of its own, unless it shares the default's.
"""

import json
import os
from pathlib import Path
from urllib.parse import quote

from pickclip_installer.clients.client import Client, Place, Scope
from pickclip_installer.clients.shape import Shape
from pickclip_installer.formats.jsonc import JSONC
from pickclip_installer.machine import Machine

_BLOCK = ("servers",)
_PRODUCTS = ("Code", "Code - Insiders", "VSCodium")


def _candidates(machine: Machine) -> list[Path]:
    if portable := machine.folder("VSCODE_PORTABLE"):
        return [portable / "user-data" / "User"]
    return [(machine.folder("VSCODE_APPDATA") or machine.app_data) / product / "User" for product in _PRODUCTS]


def _profiles(user: Path) -> list[Path]:
    try:
        listed = json.loads((user / "globalStorage" / "storage.json").read_bytes())["userDataProfiles"]
        own = {profile["location"] for profile in listed if not profile.get("useDefaultFlags", {}).get("mcp")}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):  # the list's layout is not documented
        own = {file.parent.name for file in user.glob("profiles/*/mcp.json")}
    return [folder for folder in sorted(user.glob("profiles/*")) if folder.name in own]


def _user(machine: Machine) -> list[Place]:
    users = [user for user in _candidates(machine) if os.path.isdir(user)] or _candidates(machine)[:1]
    return [Place(folder / "mcp.json", _BLOCK) for user in users for folder in (user, *_profiles(user))]


def _is_present(machine: Machine) -> bool:
    has_data = machine.has_data(*_candidates(machine))
    return has_data or machine.has_mac_app("Visual Studio Code") or machine.has_program("code")


def _copilot_folder(machine: Machine) -> Path:
    return machine.folder("COPILOT_HOME") or machine.home / ".copilot"


VS_CODE = Client(
    name="vscode",
    title="VS Code",
    format=JSONC,
    shape=Shape({"type": "stdio"}, {"type": "http"}),
    places={Scope.USER: _user, Scope.PROJECT: lambda machine: [Place(machine.cwd / ".vscode" / "mcp.json", _BLOCK)]},
    is_present=_is_present,
    also_reads={Scope.USER: ("copilot",), Scope.PROJECT: ("claude-code",)},
    install_link=lambda name, entry: "vscode:mcp/install?" + quote(json.dumps({"name": name, **entry}), safe=""),
    restart='In VS Code, run "MCP: List Servers" and start Pickclip.',
)
COPILOT = Client(
    name="copilot",
    title="GitHub Copilot",
    format=JSONC,
    shape=Shape({"type": "local"}, {"type": "http"}, defaults={"tools": ["*"]}),
    places={
        Scope.USER: lambda machine: [Place(_copilot_folder(machine) / "mcp-config.json")],
        Scope.PROJECT: lambda machine: [Place(machine.cwd / ".github" / "mcp.json")],
    },
    is_present=lambda machine: machine.has_data(_copilot_folder(machine)) or machine.has_program("copilot"),
    also_reads={Scope.PROJECT: ("claude-code",)},
    restart="Start a new Copilot session.",
)
