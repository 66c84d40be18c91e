"""A first install on Windows, with the account's own Run key and credential store.

Only tests/e2e/test_wine.py names this file to pytest, because only under Wine is the account a throwaway one.
"""

import contextlib
import ctypes
import json
import subprocess
import winreg
from pathlib import Path

import pytest

from tests.support.bridge import Bridge
from tests.support.programs import REAL_ENVIRONMENT
from tests.support.user import User, eventually
from tests.support.windows import WindowsDriver


def run_values():
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, r"Software\Microsoft\Windows\CurrentVersion\Run") as key:
        return [winreg.EnumValue(key, index)[1] for index in range(winreg.QueryInfoKey(key)[1])]


@pytest.fixture
def account():
    assert hasattr(ctypes.WinDLL("ntdll"), "wine_get_version"), "This would change your real account."
    person = User(Path(REAL_ENVIRONMENT["USERPROFILE"]))
    del person.env["PYTHON_KEYRING_BACKEND"], person.bare_env["PYTHON_KEYRING_BACKEND"]
    return person


def test_install_login_bridge_and_uninstall(account, monkeypatch):
    with contextlib.ExitStack() as stack:
        desktop = WindowsDriver(monkeypatch, stack)
        account.setup("install", "claude-desktop")
        config = account.home / "AppData/Roaming/Claude/claude_desktop_config.json"
        entry = json.loads(config.read_bytes())["mcpServers"]["Pickclip"]
        desktop.copy(text="Grüße 😀".encode(), app="Editor")
        assert eventually(account.history)[0]["sourceApp"] == "Editor"
        assert account.pickclip("paste").stdout == "Grüße 😀"

        account.setup("agent", "stop")
        [at_login] = run_values()
        assert "pythonw.exe" in at_login
        daemon = subprocess.Popen(at_login, env=account.env, creationflags=subprocess.DETACHED_PROCESS)
        eventually((account.data.root / "mcp.json").exists, timeout=60)

        with Bridge(account, [entry["command"], *entry.get("args", [])]) as bridge:
            bridge.initialize()
            assert bridge.json("get_current_clipboard")["content"] == "Grüße 😀"
            bridge.json("push_to_clipboard", text="from the AI 😀")
            bridge.finish()
        assert desktop.paste(None, "text") == "from the AI 😀".encode()
        account.pickclip("label", account.history()[0]["id"], "名札 😀")
        assert "名札 😀" in account.pickclip("history").stdout
        account.setup("doctor")

        account.setup("uninstall", "--all", "--purge", "--yes")
        assert daemon.wait(30) == 0
        assert (run_values(), config.exists(), account.data.private.exists()) == ([], False, False)
