"""Config files as people really have them. Each differs in one way from what the client itself writes."""

import json
import os
import re
import shutil
import sys
import tomllib
from pathlib import Path

import pytest

from tests.support.configs import (
    ACCENTED,
    FILES,
    LAYOUTS,
    NOTES,
    OURS,
    PLAIN,
    PREFERENCES,
    document,
    given,
    inserted,
    install,
    mode,
    posix,
    refused,
    round_trip,
    servers,
    without_extras,
)
from tests.support.programs import need
from tests.support.user import BRIDGE, SCRIPTS


@pytest.mark.parametrize(("text", "indent", "newline"), LAYOUTS.values(), ids=LAYOUTS)
def test_the_entry_is_inserted_in_the_files_own_style(user, text, indent, newline):
    after = round_trip(user, "claude-desktop", given(user, "claude-desktop", text))
    old = json.loads(text)
    assert json.loads(after) == {**old, "mcpServers": {**old.get("mcpServers", {}), "Pickclip": OURS}}
    styled = json.dumps({"mcpServers": {"Pickclip": OURS}}, indent=indent, ensure_ascii=False).split("\n")[2:-2]
    assert newline + newline.join(styled) in after


@pytest.mark.parametrize(
    ("text", "rest"),
    [("", {}), (json.dumps({"mcpServers": None, "preferences": PREFERENCES}, indent=2), {"preferences": PREFERENCES})],
    ids=["zero bytes", "null for the servers"],
)
def test_a_placeholder_is_filled_in_and_put_back(user, text, rest):
    path = given(user, "claude-desktop", text)
    install(user, "claude-desktop")
    assert json.loads(path.read_text("utf-8")) == {"mcpServers": {"Pickclip": OURS}, **rest}
    user.setup("uninstall", "claude-desktop")
    assert path.read_bytes() == text.encode()


def test_a_missing_file_is_created_and_removed_again(user):
    path = user.home / FILES["claude-desktop"]
    path.parent.mkdir(parents=True)
    install(user, "claude-desktop")
    assert json.loads(path.read_text("utf-8")) == {"mcpServers": {"Pickclip": OURS}}
    user.setup("uninstall", "claude-desktop")
    assert list(path.parent.iterdir()) == []


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(PLAIN, "utf-8-sig"), (ACCENTED.replace("\n", "\r\n"), "utf-16")],
    ids=["a byte order mark", "UTF-16"],
)
def test_only_the_encoding_changes_and_restore_brings_even_that_back(user, text, encoding):
    path = given(user, "claude-desktop", text.encode(encoding))
    assert "to plain UTF-8" in install(user, "claude-desktop").stderr
    assert inserted(text.encode(), path.read_bytes()) and servers(path)["Pickclip"] == OURS
    user.setup("restore", "claude-desktop", "--yes")
    assert path.read_bytes() == text.encode(encoding)

    install(user, "claude-desktop")
    user.setup("uninstall", "claude-desktop")
    assert path.read_bytes() == text.encode()


def test_an_outdated_entry_gets_the_new_command_and_keeps_the_users_keys(user):
    def holding(command):
        theirs = {"env": {"LANG": "de_DE"}, "autoApprove": ["search"], "timeout": 90}
        return document({"Pickclip": {"command": command, "args": [], **theirs}})

    path = given(user, "claude-desktop", holding("/gone/pickclip-mcp-bridge"))
    install(user, "claude-desktop")
    assert path.read_bytes() == holding(str(BRIDGE)).encode()
    user.setup("uninstall", "claude-desktop")
    assert path.read_bytes() == PLAIN.encode()


@posix
def test_a_program_path_with_a_space_stays_one_word(user):
    folder = user.home / "My Tools"
    user.run(sys.executable, "-m", "venv", "--without-pip", folder)
    shutil.copy(BRIDGE, folder / "bin")
    user.env["PYTHONPATH"] = os.pathsep.join(filter(None, sys.path))
    setup = (folder / "bin/python", SCRIPTS / "pickclip-setup")
    path = given(user, "claude-desktop", PLAIN)
    user.run(*setup, "install", "claude-desktop", "--config-only")
    entry = servers(path)["Pickclip"]
    assert (Path(entry["command"]), entry["args"]) == (folder / "bin" / BRIDGE.name, [])
    user.run(*setup, "uninstall", "claude-desktop")
    assert path.read_bytes() == PLAIN.encode()


@posix
def test_a_link_is_followed_and_stays_a_link(user):
    path, target = given(user, "claude-desktop", PLAIN), user.home / "dotfile.json"
    path.rename(target)
    path.symlink_to(target)
    assert json.loads(round_trip(user, "claude-desktop", target))["mcpServers"]["Pickclip"] == OURS
    assert path.readlink() == target


@posix
def test_a_private_file_stays_private(user):
    path = given(user, "claude-desktop", PLAIN)
    path.chmod(0o600)
    install(user, "claude-desktop")
    assert servers(path)["Pickclip"] == OURS and mode(path) == 0o600
    user.setup("uninstall", "claude-desktop")
    assert (path.read_bytes(), mode(path)) == (PLAIN.encode(), 0o600)


def test_a_read_only_file_is_refused(user):
    path = given(user, "claude-desktop", PLAIN)
    path.chmod(0o444)
    assert "is read-only" in refused(user, "claude-desktop", path)
    assert mode(path) == 0o444


@pytest.mark.parametrize(
    ("client", "text", "line"),
    [
        ("claude-desktop", document({"wiki": {}}).replace('},\n    "wiki"', '}\n    "wiki"'), 13),
        ("claude-desktop", PLAIN.replace('"notes":', '"notes:'), 3),
        ("codex", 'model = "o3"\n\n[mcp_servers.notes]\ncommand = "npx\nargs = []\n', 4),
    ],
    ids=["a comma is missing", "a name is not closed", "a TOML string is not closed"],
)
def test_a_typo_is_refused_with_its_place(user, client, text, line):
    assert re.search(rf"line {line}, column \d+", refused(user, client, given(user, client, text)))


@posix
def test_a_write_that_runs_out_of_room_is_refused(user):
    path = given(user, "claude-desktop", text := document(padding="x" * 20_000))
    script = 'ulimit -f 8; exec "$0" install claude-desktop --config-only'
    assert "could not be written" in user.run(need("sh"), "-c", script, SCRIPTS / "pickclip-setup", status=1).stderr
    assert path.read_bytes() == text.encode() and list(path.parent.iterdir()) == [path]


COMMENTED = """// Servers for work
{
  /* Ask before changing these. */
  "servers": {
    // "Pickclip": {"command": "retired"},
    "notes": {"command": "npx"} /* pinned */
  } // that is all
}
"""
TRAILING_COMMAS = '{\n  "servers": {\n    "notes": {"command": "npx", "args": ["-y",],},\n  },\n}\n'


@pytest.mark.parametrize("text", [COMMENTED, TRAILING_COMMAS], ids=["comments", "trailing commas"])
def test_what_vscode_allows_beyond_json_stays(user, text):
    after = without_extras(round_trip(user, "vscode", given(user, "vscode", text)))
    assert after["servers"].pop("Pickclip")["command"] == str(BRIDGE)
    assert after == without_extras(text)


def test_in_five_megabytes_of_projects_the_top_level_servers_get_the_entry(user):
    project = {"history": [{"display": 'add "mcpServers": {} ' * 20}] * 20, "mcpServers": {}}
    state = {"projects": {f"/src/{number}": project for number in range(500)}, "mcpServers": {"notes": NOTES}}
    path = given(user, "claude-code", json.dumps(state, indent=2))
    path.chmod(0o600)
    private = mode(path)
    assert path.stat().st_size > 5_000_000
    after = json.loads(round_trip(user, "claude-code", path))
    assert after["mcpServers"].pop("Pickclip") == {"type": "stdio", **OURS}
    assert after == state and mode(path) == private


ANNOTATED = """# My Codex settings
model = "o3" # the default is slower

[mcp_servers.notes]
# Keep this pinned.
command = "npx"

# Folders that I trust
[projects."/src/app"]
trust_level = "trusted"
"""
INLINE = 'mcp_servers = { notes = { command = "npx" } }\nmodel = "o3"\n'


@pytest.mark.parametrize("text", [ANNOTATED, INLINE], ids=["comments", "servers in an inline table"])
def test_toml_keeps_its_text_and_its_meaning(user, text):
    after = tomllib.loads(round_trip(user, "codex", given(user, "codex", text)))
    assert after["mcp_servers"].pop("Pickclip")["command"] == str(BRIDGE)
    assert after == tomllib.loads(text)


@pytest.mark.parametrize(
    ("client", "variable", "text", "parse", "block"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", PLAIN, json.loads, "mcpServers"),
        ("codex", "CODEX_HOME", ANNOTATED, tomllib.loads, "mcp_servers"),
    ],
    ids=["CLAUDE_CONFIG_DIR", "CODEX_HOME"],
)
def test_a_file_moved_by_a_variable_is_the_one_edited(user, client, variable, text, parse, block):
    moved = user.home / "moved" / Path(FILES[client]).name
    moved.parent.mkdir()
    moved.write_bytes(text.encode())
    user.env[variable] = str(moved.parent)
    assert parse(round_trip(user, client, moved))[block]["Pickclip"]["command"] == str(BRIDGE)
    assert not (user.home / Path(FILES[client]).parts[0]).exists()
