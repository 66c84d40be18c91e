"""When a connection serves another call, and when it must not."""

import select
import socket

import pytest

from pickclip_bridge import link as links
from pickclip_bridge import wire
from pickclip_bridge.errors import Unavailable
from pickclip_bridge.link import Link


@pytest.fixture
def link(daemon, layout):
    daemon.keeps_open = True
    link = Link(layout, "/mcp")
    yield link
    link.close()


def used_once(link):
    connection, headers = link.take(may_start=False)
    assert wire.post(connection, "/mcp", headers, b'{"id":1}').keeps_open
    link.keep(connection)
    return connection


def test_calls_in_a_row_share_connections(daemon, bridge):
    daemon.keeps_open = True
    for _ in range(30):
        assert bridge.result("tools/call") == {}
    assert len({request.client_address for request in daemon.requests}) < 15


def test_a_connection_that_the_daemon_closed_is_replaced_before_anything_is_sent(daemon, link):
    first = used_once(link)
    daemon.requests[0].connection.shutdown(socket.SHUT_RDWR)
    select.select([first], [], [], 20)
    assert used_once(link) is not first


def test_a_connection_that_has_been_idle_is_replaced(link, monkeypatch):
    monkeypatch.setattr(links, "IDLE_SECONDS", 0)
    assert used_once(link) is not used_once(link)


def test_a_kept_connection_does_not_outlive_its_token(daemon, link):
    first = used_once(link)
    daemon.token = "second-token"
    daemon.publish()
    assert used_once(link) is not first


def test_a_kept_connection_is_not_used_once_the_daemon_stops_serving(daemon, link):
    used_once(link)
    daemon.drop_locks()
    with pytest.raises(Unavailable):
        link.take(may_start=False)
