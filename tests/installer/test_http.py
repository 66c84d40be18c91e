"""`--transport http`."""

import json
import stat
import sys

import pytest

from tests.support.served import post

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="file modes")

ORIGINAL = '{\n  "mcpServers": {\n    "other": {"command": "x"}\n  }\n}'


@pytest.fixture
def config(user):
    file = user.home / ".cursor/mcp.json"
    file.parent.mkdir()
    file.write_text(ORIGINAL)
    file.chmod(0o644)
    return file


def entry(file):
    return json.loads(file.read_text())["mcpServers"]["Pickclip"]


def credential(user, file):
    return {**user.discovery(), "token": entry(file)["headers"]["Authorization"].removeprefix("Bearer ")}


def mode(file):
    return stat.S_IMODE(file.stat().st_mode)


def test_the_token_is_written_privately_outlasts_a_restart_and_leaves_without_a_trace(user, config):
    done = user.setup("install", "cursor", "--transport", "http")
    found = user.discovery()
    assert entry(config) == {"url": found["url"], "headers": {"Authorization": f"Bearer {found['token']}"}}
    assert mode(config) == 0o600
    assert found["token"] not in done.stdout + done.stderr

    user.setup("agent", "stop")
    assert "already" in user.setup("install", "cursor").stdout
    assert post(found).status == 200

    preview = user.setup("install", "cursor", "--transport", "stdio", "--dry-run").stdout
    assert "Authorization" in preview
    assert found["token"] not in preview
    user.setup("install", "cursor", "--transport", "stdio", "--config-only")
    assert set(entry(config)) == {"type", "command", "args"}
    user.setup("uninstall", "cursor")
    assert (config.read_text(), mode(config)) == (ORIGINAL, 0o644)


def test_a_client_that_can_ask_a_command_gets_no_token_even_in_a_project(user):
    user.env["PICKCLIP_HOME"] = str(user.home / "it's $mine")
    user.setup("install", "claude-code", "--transport", "http", "--scope", "project")
    token = user.discovery()["token"]
    assert token not in (user.home / ".mcp.json").read_text()
    user.env = user.bare_env
    helper = entry(user.home / ".mcp.json")["headersHelper"]
    assert json.loads(user.run("/bin/sh", "-c", helper).stdout) == {"Authorization": f"Bearer {token}"}


def test_a_read_only_entry_has_a_key_of_its_own_that_goes_with_it(user, config):
    user.setup("install", "cursor", "--transport", "http", "--read-only")
    key = credential(user, config)
    assert key["token"].startswith("pk_live_")
    assert all(tool["annotations"]["readOnlyHint"] for tool in json.loads(post(key).body)["result"]["tools"])
    user.setup("install", "cursor", "--config-only")
    assert credential(user, config) == key
    user.setup("uninstall", "cursor")
    assert post(key).status == 401


def test_the_users_own_headers_survive_an_update(user, config):
    user.setup("install", "cursor", "--transport", "http", "--config-only")
    config.write_text(config.read_text().replace('"Authorization"', '"X-Mine": "kept", "Authorization"'))
    user.setup("install", "cursor", "--read-only", "--config-only")
    assert entry(config)["headers"]["X-Mine"] == "kept"
    assert "pickclip_" not in config.read_text()


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["claude-desktop"], "Claude Desktop"),
        (["cursor", "--scope", "project"], "belongs to a project"),
        (["claude-code", "--scope", "project", "--read-only"], "belongs to a project"),
        (["cursor", "--file", "../elsewhere/.cursor/mcp.json"], "belongs to a project"),
        (["cursor", "--file", "../repository/deep/servers.json"], "belongs to a project"),
    ],
)
def test_it_is_refused_where_it_would_break_or_leak(user, arguments, reason):
    for folder in ("project", "repository/.git"):
        (user.home / folder).mkdir(parents=True)
    done = user.setup("install", *arguments, "--transport", "http", cwd=user.home / "project", status=1)
    assert reason in done.stderr
    assert not [path for path in user.home.rglob("*.json") if user.data.root not in path.parents]
    assert user.setup("settings", "get", "port").stdout == "0\n"


def test_a_dry_run_pins_nothing_and_makes_no_token(user, config):
    assert "http://127.0.0.1:" in user.setup("install", "cursor", "--transport", "http", "--dry-run").stdout
    assert not user.data.root.exists()


def test_a_refusal_names_its_client_and_brings_no_note_about_an_entry(user):
    said = user.setup("install", "qoder", "--transport", "http", "--config-only", status=1).stderr
    assert "How Qoder takes a token" in said and "Note:" not in said


@pytest.mark.parametrize(("access", "advised"), [("--read-only", "vault --read-only`"), ("--read-write", "vault`")])
def test_the_way_round_a_read_only_file_keeps_the_options(user, access, advised):
    (file := user.home / "servers.json").touch(0o444)
    done = user.setup(
        "install", "cursor", "--file", file, "--transport", "http", "--toolset", "vault", access, status=1
    )
    assert f"config cursor --transport http --toolset {advised}" in done.stderr
