"""The real Codex, Gemini CLI and opencode judge what `install` wrote, over both transports."""

import json
import platform
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.offline import offline_user
from tests.support.programs import need

pytestmark = [pytest.mark.skipif(sys.platform != "linux", reason="needs network namespaces"), pytest.mark.long]


@pytest.fixture
def user(tmp_path):
    with offline_user(tmp_path / "home") as person:
        person.env |= {"PATH": f"{Path(need('node')).parent}:/usr/bin:/bin", "TMPDIR": str(tmp_path)}
        yield person


def codex(user):
    """`codex mcp list` connects to nothing, so its app server is asked."""
    command = [*user.enter, need("npm/node_modules/.bin/codex"), "app-server"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=user.env, cwd=user.home, text=True, **pipes) as server:

        def ask(number, method, params):
            print(json.dumps({"id": number, "method": method, "params": params}), file=server.stdin, flush=True)
            return next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == number)["result"]

        ask(1, "initialize", {"clientInfo": {"name": "test", "version": "1"}})
        print('{"method": "initialized"}', file=server.stdin, flush=True)
        servers = ask(2, "mcpServerStatus/list", {})["data"]
    return any(each["name"] == "Pickclip" and "get_current_clipboard" in each["tools"] for each in servers)


def gemini(user):
    user.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    done = user.run(need("npm/node_modules/.bin/gemini"), "mcp", "list")
    assert "Invalid configuration" not in done.stdout + done.stderr
    return any("Pickclip" in line and "Connected" in line for line in (done.stdout + done.stderr).splitlines())


def opencode(user):
    processor = {"x86_64": "x64", "aarch64": "arm64"}[platform.machine()]
    done = user.run(need(f"npm/node_modules/opencode-linux-{processor}/bin/opencode"), "mcp", "list")
    return any("Pickclip" in line and "connected" in line for line in done.stdout.splitlines())


@pytest.mark.parametrize(
    ("connects", "file", "text"),
    [
        (codex, ".codex/config.toml", '# mine\nmodel = "o3"\n\n[mcp_servers.off]\ncommand = "x"\nenabled = false\n'),
        (gemini, ".gemini/settings.json", '{\n  // mine\n  "general": {"vimMode": true}\n}\n'),
        (opencode, ".config/opencode/opencode.jsonc", '{\n  "$schema": "https://opencode.ai/config.json", // mine\n}'),
    ],
    ids=["codex", "gemini", "opencode"],
)
def test_it_connects_over_each_transport_and_gets_its_file_back(user, connects, file, text):
    config = user.home / file
    config.parent.mkdir(parents=True)
    config.write_text(text)

    for transport in ("stdio", "http"):
        user.setup("install", connects.__name__, "--transport", transport)
        assert connects(user), transport
    user.setup("disable")
    assert not connects(user)

    user.setup("uninstall", connects.__name__)
    assert config.read_text() == text
