"""The agent's life, as a person on a systemd desktop leads it."""

import json
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the commands choose systemd on Linux only")


def status(user):
    return json.loads(user.setup("agent", "status", "--json").stdout)


def test_install_hands_the_daemon_over_and_stop_and_uninstall_take_it_back(user, stand_ins):
    user.setup("agent", "start")
    assert "Would register" in user.setup("agent", "install", "--dry-run").stdout
    assert not (user.home / ".config").exists()
    assert "will start at login (systemd)" in user.setup("install", "cursor").stdout
    first = status(user)
    assert first["wanted"] and first["supervised"] and first["pid"] == int((stand_ins / "pid").read_text())

    user.setup("agent", "stop")
    assert "--user stop" in (stand_ins / "calls").read_text() and status(user)["stopped"]
    user.setup("agent", "restart")
    assert status(user)["supervised"]
    assert user.setup("agent", "logs", "-n", "1").stdout.count("\n") == 1

    user.setup("agent", "uninstall")
    last = status(user)
    assert last["running"] and not (last["supervised"] or last["wanted"] or last["registered"])


def test_an_upgrade_repoints_the_agent_and_replaces_the_daemon(user, stand_ins):
    user.setup("agent", "install")
    old = status(user)
    unit, address = Path(old["path"]), Path(user.data.layout.control)
    unit.write_text(unit.read_text().replace(sys.executable, "/old/python"))
    address.write_text(json.dumps({**json.loads(address.read_text()), "version": "0.0.1"}))
    assert "starts another install" in user.setup("agent", "status").stdout
    user.setup("agent", "install")
    new = status(user)
    assert new["supervised"] and new["pid"] != old["pid"] and not new["outdated"]
    user.setup("uninstall", "--all")
    assert not list(unit.parent.rglob("*.service")) and not status(user)["running"]


def test_install_goes_on_without_an_agent(user, stand_ins):
    (stand_ins / "refuses").write_text("1")
    user.setup("install", "cursor", "--no-agent")
    assert not status(user)["wanted"] and not (user.home / ".config").exists()
    done = user.setup("install", "cursor", status=1)
    assert "Access denied" in done.stderr and "it connects" in done.stdout
    (stand_ins / "no-desktop").write_text("99")
    assert "No login agent can be registered" in user.setup("agent", "install", status=1).stderr
