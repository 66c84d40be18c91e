"""Starting the daemon on demand."""

import contextlib
import os
import sys
from pathlib import Path

import psutil
import pytest
from filelock import FileLock

from pickclip_bridge import launch
from pickclip_bridge.errors import Unavailable
from tests.bundle.standin import COMMAND, write_document
from tests.support.bridge import Bridge
from tests.support.user import eventually


def record(layout, command=COMMAND, service=None):
    write_document(layout.launch, command=command, environment={"DISPLAY": "recorded"}, service=service)


def starts(layout):
    path = Path(layout.root, "starts")
    return path.read_text().split() if path.exists() else []


def python(code):
    return [sys.executable, "-c", code]


def test_ten_bridges_at_once_start_one_daemon(user, layout):
    record(layout)
    with contextlib.ExitStack() as stack:
        bridges = [stack.enter_context(Bridge(user)) for _ in range(10)]
        for bridge in bridges:
            bridge.begin("ping")
        assert len({bridge.receive()["result"]["pid"] for bridge in bridges}) == 1
    assert starts(layout) == ["serve"]


def test_the_daemon_gets_the_recorded_environment_and_outlives_a_piped_request(user, layout):
    record(layout)
    user.bare_env |= {"API_KEY": "the client's", "DISPLAY": "the client's"}
    with Bridge(user) as bridge:
        bridge.begin("ping")
        [reply] = bridge.finish()
    seen = reply["result"]
    assert seen["environment"]["DISPLAY"] == "recorded" and "API_KEY" not in seen["environment"]
    assert os.path.samefile(seen["cwd"], user.home)
    assert psutil.pid_exists(seen["pid"])
    if sys.platform != "win32":
        assert os.getsid(seen["pid"]) == seen["pid"]
        assert os.stat(layout.startup_log).st_mode & 0o777 == 0o600


def test_a_killed_daemon_is_reaped_and_replaced(layout, bridge):
    record(layout)
    first = bridge.result("ping")["pid"]
    psutil.Process(first).kill()
    eventually(lambda: not psutil.pid_exists(first))
    assert bridge.result("tools/call")["pid"] != first


def test_nothing_is_started_while_stopped_or_switched_off(layout, bridge):
    record(layout)
    Path(layout.stopped).touch()
    assert "pickclip-setup agent start" in bridge.request("ping")["error"]["message"]
    os.remove(layout.stopped)
    write_document(layout.switches, on=["vault"])
    assert "pickclip-setup enable" in bridge.request("ping")["error"]["message"]
    assert starts(layout) == []
    write_document(layout.switches, on=["ai-tools"])
    assert "pid" in bridge.result("ping")


def test_the_service_manager_is_asked_first(layout, bridge):
    record(layout, service=python(f"import subprocess; subprocess.Popen({[*COMMAND[:-1], 'by-service']!r})"))
    bridge.result("ping")
    assert starts(layout) == ["by-service"]


@pytest.mark.parametrize("service", [python("raise SystemExit(1)"), ["no-such-service-manager"]])
def test_the_command_runs_when_the_service_manager_fails(layout, bridge, service):
    record(layout, service=service)
    bridge.result("ping")
    assert starts(layout) == ["serve"]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (python("print('first', flush=True); raise SystemExit('The disk is full.')"), "started: The disk is full. Run"),
        (python("raise SystemExit(3)"), "status 3"),
        (python("pass"), "status 0"),
        (["no-such-daemon"], "pickclip-setup install"),
        ([5], "is damaged"),
    ],
)
def test_a_failed_start_says_why(layout, bridge, command, expected):
    record(layout, command)
    assert expected in bridge.request("ping")["error"]["message"]


@pytest.mark.parametrize(("text", "expected"), [("{", "is damaged"), ('{"format": 2}', "newer Pickclip")])
def test_an_unreadable_record_is_named(layout, bridge, text, expected):
    Path(layout.launch).write_text(text)
    message = bridge.request("ping")["error"]["message"]
    assert layout.launch in message and expected in message


def test_a_daemon_that_is_still_starting_is_waited_for_but_not_for_ever(layout, monkeypatch):
    monkeypatch.setattr(launch, "START_SECONDS", 0.1)
    record(layout)
    with FileLock(layout.daemon_lock), pytest.raises(Unavailable, match="did not start"):
        launch.start_daemon(layout)
    assert not os.path.exists(layout.startup_log)
