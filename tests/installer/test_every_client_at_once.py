"""`--all`, `--purge` and the offer."""

import json
import os
import subprocess

import pytest

from pickclip_installer.clients import CLIENTS
from pickclip_installer.entries.locations import Target
from pickclip_installer.machine import Machine
from tests.support.user import BRIDGE, SCRIPTS, eventually


@pytest.fixture
def files(user):
    for folder in (".cursor", ".codex"):
        (user.home / folder).mkdir()
    (user.home / ".codex/config.toml").write_text('model = "m"  # mine\n')
    return lambda: {
        str(path.relative_to(user.home)): path.read_text()
        for path in user.home.rglob("*")
        if path.is_file() and user.data.root not in path.parents
    }


def test_all_goes_in_and_comes_out_and_the_history_stays_until_purged(user, files):
    before = files()
    user.setup("install", "--all")
    user.setup("install", "claude-code", "--scope", "project", "--config-only")
    assert all("Pickclip" in files()[name] for name in (".cursor/mcp.json", ".codex/config.toml", ".mcp.json"))
    user.pickclip("copy", "kept")

    user.setup("uninstall", "--all", "--dry-run")
    assert user.status()["aiTools"]
    user.setup("uninstall", "--all")
    assert files() == before
    assert not user.status()["aiTools"]
    eventually(lambda: not user.daemons())
    assert user.history()[0]["preview"] == "kept"

    (user.data.root / "another-apps.db").write_text("theirs")
    assert "--yes" in user.setup("uninstall", "--all", "--purge", status=1).stderr
    assert user.history()
    user.setup("uninstall", "--all", "--purge", "--yes")
    assert [path.name for path in user.data.root.iterdir()] == ["another-apps.db"]


def test_an_entry_added_by_hand_goes_too(user):
    file = user.home / ".claude.json"
    file.write_text(json.dumps({"mcpServers": {"Pickclip": {"command": str(BRIDGE)}}}))
    user.setup("uninstall", "--all")
    assert json.loads(file.read_text()) == {"mcpServers": {}}


def test_one_broken_file_stops_neither_the_others_nor_the_daemon_but_holds_up_a_purge(user, files):
    user.setup("install", "--all", "--config-only")
    (user.home / ".codex/config.toml").write_text("[broken")
    done = user.setup("uninstall", "--all", "--purge", "--yes", status=1)
    assert "line 1" in done.stderr
    assert files() == {".codex/config.toml": "[broken"}
    assert user.data.private.exists()


def test_a_bare_install_offers_what_it_finds_only_on_a_terminal(user, files):
    assert "cursor, codex" in user.setup("install", status=2).stderr
    pty = pytest.importorskip("pty")
    keyboard, terminal = pty.openpty()
    try:
        os.write(keyboard, b"y\nn\n")
        command = [SCRIPTS / "pickclip-setup", "install", "--config-only"]
        subprocess.run(command, stdin=terminal, env=user.env, capture_output=True, check=True)
    finally:
        os.close(keyboard)
        os.close(terminal)
    assert [name for name, text in files().items() if "Pickclip" in text] == [".cursor/mcp.json"]


def test_with_no_client_found_it_says_so(user):
    assert "No AI client was found" in user.setup("install", "--all", status=1).stderr


def tree(user):
    """Each file's bytes and each folder, but for Pickclip's data and the folders above it."""
    root = user.data.root
    return {
        path: path.read_bytes() if path.is_file() else None
        for path in user.home.rglob("*")
        if not (path.is_relative_to(root) or root.is_relative_to(path))
    }


IN_USE = {
    ".toml": b'# mine\r\nmodel   = "caf\xc3\xa9"',
    ".yaml": b"# mine\nmodel:   caf\xc3\xa9\n",
    ".json": b'{\r\n\t"theme" : "caf\xc3\xa9"\r\n}',
}


@pytest.mark.parametrize("start", ["absent", "zero bytes", "in use"])
def test_every_client_installs_at_once_and_uninstalls_to_the_original_bytes(user, start):
    machine = Machine.current()._replace(home=user.home, environment=user.env, cwd=user.home)
    locations = Target().locations(CLIENTS.values(), machine)
    for path in [each.place.path for each in locations if start != "absent"]:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(IN_USE[path.suffix] if start == "in use" else b"")
    before = tree(user)

    said = user.setup("install", *CLIENTS, "--config-only").stderr
    assert [each.client.name for each in locations if BRIDGE.name not in each.place.path.read_text("utf-8")] == []
    assert "Junie is unconfirmed" in said
    assert "Kiro is unconfirmed" not in said
    assert ("Visual Studio does not run on this system" in said) == (machine.system != "windows")
    assert "Added" not in user.setup("install", *CLIENTS, "--config-only").stdout

    user.setup("uninstall", "--all")
    assert tree(user) == before


@pytest.mark.parametrize("order", [("claude-code", "visual-studio"), ("visual-studio", "claude-code")])
def test_visual_studio_and_claude_code_share_a_projects_file(user, order):
    file = user.home / ".mcp.json"
    user.setup("install", "claude-code", "visual-studio", "--scope", "project", "--config-only")
    assert sorted(json.loads(file.read_text())) == ["mcpServers", "servers"]
    user.setup("uninstall", order[0], "--scope", "project")
    assert list(json.loads(file.read_text())) == ["servers" if order[0] == "claude-code" else "mcpServers"]
    user.setup("uninstall", order[1], "--scope", "project")
    assert not file.exists()
