import json
import tomllib

from tests.support.served import post
from tests.support.user import BRIDGE, eventually


def test_the_plain_snippet_is_the_bridge_alone(user):
    assert json.loads(user.setup("config").stdout) == {"mcpServers": {"Pickclip": {"command": str(BRIDGE)}}}
    assert not user.data.root.exists()


def test_a_clients_snippet_is_in_its_own_format(user):
    done = user.setup("config", "codex", "--read-only")
    assert tomllib.loads(done.stdout) == {
        "mcp_servers": {"Pickclip": {"command": str(BRIDGE), "args": ["--read-only"]}}
    }
    assert "config.toml" in done.stderr


def test_an_http_snippet_works(user):
    entry = json.loads(user.setup("config", "cursor", "--transport", "http").stdout)["mcpServers"]["Pickclip"]
    user.setup("enable")
    assert entry["url"] == user.discovery()["url"]
    assert post(user.discovery(), **entry["headers"]).status == 200


def test_a_copy_outlives_the_command_and_starts_no_recording(user, xserver):
    user.env["DISPLAY"] = xserver.display
    printed = user.setup("config", "--copy").stdout
    assert xserver.paste().decode().strip() == printed.strip()
    assert b"x-kde-passwordManagerHint" not in xserver.paste("TARGETS")
    assert not user.data.root.exists()

    user.setup("config", "cursor", "--transport", "http", "--copy")
    assert b"Bearer" in xserver.paste()
    assert b"x-kde-passwordManagerHint" in xserver.paste("TARGETS")
    assert not user.daemons()
    xserver.copy("something else")
    eventually(lambda: not user.processes())


def test_with_no_desktop_a_copy_fails_but_the_snippet_is_printed(user):
    done = user.setup("config", "--copy", status=1)
    assert "no desktop" in done.stderr
    assert "Pickclip" in done.stdout
