"""Whom the bridge trusts with the token, and what it sends again."""

import json
import os
import socket
from pathlib import Path

import pytest
from filelock import FileLock

from pickclip_bridge import connect, discovery, locks
from pickclip_bridge.discovery import Discovery
from pickclip_bridge.errors import Unavailable
from tests.bundle.standin import write_document
from tests.support.user import eventually


def test_a_restart_on_another_port_goes_unnoticed(daemon, bridge):
    assert bridge.result("ping") == {}
    daemon.stop()
    daemon.token = "second-token"
    daemon.start()
    assert bridge.result("tools/call") == {}


def test_a_rotated_token_is_picked_up_even_if_the_file_lags(daemon, bridge):
    daemon.token = "second-token"
    bridge.begin("tools/call")
    eventually(lambda: daemon.requests)
    daemon.publish()
    assert "result" in bridge.receive()


@pytest.mark.parametrize("sent", [b"", b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{"])
def test_a_lost_read_is_sent_again_but_a_lost_tool_call_is_not(daemon, bridge, sent):
    daemon.answer = lambda request: request.succeed() if len(daemon.requests) == 2 else request.wfile.write(sent)
    assert bridge.result("tools/list") == {}
    assert "may or may not have taken effect" in bridge.request("tools/call")["error"]["message"]
    assert [request.message["method"] for request in daemon.requests] == ["tools/list", "tools/list", "tools/call"]


def test_nothing_goes_to_the_port_of_a_dead_daemon(daemon, bridge):
    daemon.drop_locks()
    assert "pickclip-setup install" in bridge.request("ping")["error"]["message"]
    assert daemon.requests == []


def test_a_daemon_that_dies_while_we_connect_is_not_trusted(daemon, layout, monkeypatch):
    class DiesOnConnect(socket.socket):
        def connect_ex(self, address):
            daemon.drop_locks()
            return super().connect_ex(address)

    monkeypatch.setattr(socket, "socket", DiesOnConnect)
    with pytest.raises(Unavailable):
        connect.connect(layout, may_start=False)


@pytest.mark.parametrize("pid", [None, os.getpid()], ids=["no pid", "a living pid"])
def test_another_programs_server_is_never_contacted(daemon, layout, monkeypatch, pid):
    monkeypatch.setattr(connect, "SETTLE_SECONDS", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as other:
        Path(layout.discovery).write_bytes(Discovery(other.getsockname()[1], "theirs", pid).encode())
        with pytest.raises(Unavailable, match="another program"):
            connect.connect(layout, may_start=True)
        other.setblocking(False)
        with pytest.raises(BlockingIOError):
            other.accept()


def test_a_running_daemon_with_ai_tools_off_gives_the_command_to_enable_it(daemon, layout, bridge):
    write_document(layout.switches, on=[])
    os.remove(layout.discovery)
    assert "pickclip-setup enable" in bridge.request("ping")["error"]["message"]


def test_the_discovery_file_round_trips(layout):
    written = Discovery(4321, "secret", 7)
    Path(layout.discovery).write_bytes(written.encode())
    assert discovery.read(layout) == written
    assert json.loads(written.encode())["url"] == "http://127.0.0.1:4321/mcp"


@pytest.mark.parametrize(
    "text",
    ["", "[]", '{"port":1}', '{"port":"1","token":"t"}', '{"port":70000,"token":"t"}', '{"port":1,"token":"a\\r\\nb"}'],
)
def test_a_malformed_discovery_file_is_no_discovery_file(layout, text):
    Path(layout.discovery).write_text(text)
    assert discovery.read(layout) is None


def test_the_probe_sees_filelocks_lock_and_creates_nothing(tmp_path):
    path = str(tmp_path / "a.lock")
    assert not locks.is_held(path) and not os.path.exists(path)
    with FileLock(path):
        assert locks.is_held(path)
        assert locks.try_acquire(path) is None
    assert not locks.is_held(path)
