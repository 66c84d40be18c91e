"""Where each client's file lies on each system, and which clients a name stands for."""

from pathlib import Path

import pytest

from pickclip_installer.clients import CLIENTS
from pickclip_installer.clients.client import Scope
from pickclip_installer.machine import Machine
from pickclip_installer.slots import Target

DESKTOP = "claude_desktop_config.json"
MSIX = "/u/AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude"
STORE = "/u/AppData/Local/Claude-Data/claude_pzs8sxrjxfjjc"


def machine(system="linux", **environment):
    return Machine(system, Path("/u"), environment, Path("/u/project"))


def paths(client, machine, scope=Scope.USER):
    return [slot.place.path.as_posix() for slot in Target(scope).slots([CLIENTS[client]], machine)]


@pytest.mark.parametrize(
    ("client", "on", "path"),
    [
        ("claude-desktop", machine("macos"), f"/u/Library/Application Support/Claude/{DESKTOP}"),
        ("claude-desktop", machine("macos", XDG_CONFIG_HOME="/x"), f"/u/Library/Application Support/Claude/{DESKTOP}"),
        ("claude-desktop", machine(), f"/u/.config/Claude/{DESKTOP}"),
        ("claude-desktop", machine(XDG_CONFIG_HOME="/x"), f"/x/Claude/{DESKTOP}"),
        ("claude-desktop", machine(XDG_CONFIG_HOME="relative"), f"/u/.config/Claude/{DESKTOP}"),
        ("claude-desktop", machine("windows"), f"/u/AppData/Roaming/Claude/{DESKTOP}"),
        ("claude-desktop", machine("windows", APPDATA="/roam"), f"/roam/Claude/{DESKTOP}"),
        ("claude-code", machine("macos"), "/u/.claude.json"),
        ("claude-code", machine("windows"), "/u/.claude.json"),
        ("claude-code", machine(CLAUDE_CONFIG_DIR=""), "/u/.claude.json"),
        ("claude-code", machine(CLAUDE_CONFIG_DIR="/d"), "/d/.claude.json"),
        ("cursor", machine("macos"), "/u/.cursor/mcp.json"),
        ("cursor", machine("windows"), "/u/.cursor/mcp.json"),
        ("cursor", machine(XDG_CONFIG_HOME="/x"), "/u/.cursor/mcp.json"),
    ],
)
def test_the_user_file(fs, client, on, path):
    assert paths(client, on) == [path]


@pytest.mark.parametrize("folders", [[MSIX], [STORE], ["/u/AppData/Roaming/Claude", MSIX, STORE]])
def test_every_desktop_folder_that_exists_on_windows_is_written(fs, folders):
    for folder in folders:
        fs.create_dir(folder)
    assert paths("claude-desktop", machine("windows")) == [f"{folder}/{DESKTOP}" for folder in folders]


@pytest.mark.parametrize(("client", "path"), [("claude-code", ".mcp.json"), ("cursor", ".cursor/mcp.json")])
def test_the_project_file(fs, client, path):
    assert paths(client, machine(), Scope.PROJECT) == [f"/u/project/{path}"]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ([], ["claude-desktop"]),
        (["/u/.claude.json"], ["claude-code"]),
        (["/bin/claude"], ["claude-code"]),
        (["/Applications/Claude.app/x", "/u/.claude.json"], ["claude-desktop", "claude-code"]),
        (["/u/Library/Application Support/Claude/x", "/bin/claude"], ["claude-desktop", "claude-code"]),
    ],
)
def test_claude_means_the_apps_that_are_present(fs, files, expected):
    for file in files:
        fs.create_file(file, st_mode=0o100755)
    assert [client.name for client in Target().clients(["claude"], machine("macos", PATH="/bin"))] == expected


def test_claude_in_a_project_means_claude_code_once(fs):
    clients = Target(Scope.PROJECT).clients(["claude", "claude-code"], machine())
    assert [client.name for client in clients] == ["claude-code"]
