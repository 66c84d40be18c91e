"""What the bridge sends, and what it makes of the answers."""

import base64
import json
import threading
from urllib.parse import unquote

import psutil
import pytest

from tests.support.bridge import LEGACY, MODERN, MODERN_META, Bridge
from tests.support.user import eventually


def test_a_message_is_posted_unchanged_and_its_reply_comes_back_on_one_line(daemon, bridge):
    daemon.answer = lambda request: request.succeed(text="Straße\n\u2028日本")
    line = '{"id": "a",  "jsonrpc":"2.0","method":"tools/call","params":{"n":1.10,"text":"é"}}'.encode()
    bridge.send(line)
    assert bridge.receive() == {"jsonrpc": "2.0", "id": "a", "result": {"text": "Straße\n\u2028日本"}}
    [request] = daemon.requests
    assert (request.path, request.body) == ("/mcp", line)
    assert request.headers["Accept"] == "application/json, text/event-stream"
    assert request.headers["Content-Type"] == "application/json"
    assert request.headers["Host"] == f"127.0.0.1:{daemon.port}"
    assert "Pickclip-Read-Only" not in request.headers


def test_the_era_is_chosen_for_each_message(daemon, bridge):
    daemon.answer = lambda request: request.succeed(protocolVersion="2025-06-18")
    bridge.request("initialize", {"protocolVersion": LEGACY})
    bridge.request("tools/call", {"name": "paste", "_meta": MODERN_META})
    bridge.request("resources/read", {"uri": "clip://1", "_meta": MODERN_META})
    bridge.request("server/discover", {"_meta": MODERN_META})
    bridge.request("tools/call", {"name": "paste"})
    bridge.request("initialize", {"protocolVersion": LEGACY})
    names = ("MCP-Protocol-Version", "Mcp-Method", "Mcp-Name")
    assert [tuple(request.headers[name] for name in names) for request in daemon.requests] == [
        (None, None, None),
        (MODERN, "tools/call", "paste"),
        (MODERN, "resources/read", "clip://1"),
        (MODERN, "server/discover", None),
        ("2025-06-18", None, None),
        (None, None, None),
    ]


@pytest.mark.parametrize("name", ["日本", " padded", "a\r\nX-Extra: 1", "=?base64?YQ==?="])
def test_a_name_unfit_for_a_header_is_wrapped(daemon, bridge, name):
    bridge.request("tools/call", {"name": name, "_meta": MODERN_META})
    assert daemon.requests[0].headers["Mcp-Name"] == f"=?base64?{base64.b64encode(name.encode()).decode()}?="


def test_the_clients_name_goes_with_every_request(daemon, bridge):
    name = "Éditeur 100%41\r\n"
    bridge.request("initialize", {"clientInfo": {"name": name}})
    bridge.request("tools/list")
    bridge.request("tools/list", {"_meta": MODERN_META})
    assert [unquote(request.headers["Pickclip-Client"]) for request in daemon.requests] == [name, name, "test-client"]


def test_a_notification_is_forwarded_and_never_answered(daemon, bridge):
    bridge.notify("notifications/initialized")
    eventually(lambda: daemon.requests)
    daemon.stop()
    bridge.notify("notifications/initialized")
    assert bridge.finish() == []


@pytest.mark.parametrize("status", [400, 404])
def test_a_protocol_error_is_relayed_under_the_requests_id(daemon, bridge, status):
    error = {"code": -32022, "message": "Unsupported", "data": {"supported": [MODERN]}}
    daemon.answer = lambda request: request.respond(status, {"jsonrpc": "2.0", "id": None, "error": error})
    assert bridge.request("server/discover")["error"] == error


@pytest.mark.parametrize("status", [401, 403, 406, 413, 421, 429])
def test_a_refusals_sentence_becomes_the_error(daemon, bridge, status):
    daemon.answer = lambda request: request.respond(status, {"error": "No. Do this."})
    assert bridge.request("tools/list")["error"] == {"code": -31000, "message": "No. Do this."}


@pytest.mark.parametrize(("status", "body"), [(500, b"Internal Server Error"), (200, b"[]"), (202, b"")])
def test_any_other_response_is_an_error_with_a_next_step(daemon, bridge, status, body):
    daemon.answer = lambda request: request.respond(status, body)
    message = bridge.request("tools/list")["error"]["message"]
    assert f"HTTP {status}" in message and "pickclip-setup doctor" in message


@pytest.mark.parametrize(
    "rest",
    [
        b'Transfer-Encoding: chunked\r\n\r\n8\r\n{"id":1,\r\nc\r\n"result":{}}\r\n0\r\n\r\n',
        b'\r\n{"id":1,"result":{}}',
    ],
)
def test_a_response_needs_no_content_length(daemon, bridge, rest):
    daemon.answer = lambda request: request.wfile.write(b"HTTP/1.1 200 OK\r\n" + rest)
    assert bridge.result("ping") == {}


def test_a_slow_call_does_not_hold_up_the_next(daemon, bridge):
    go = threading.Event()
    daemon.answer = lambda request: (request.message["method"] == "ping" or go.wait(60)) and request.succeed()
    slow = bridge.begin("tools/call")
    assert bridge.result("ping") == {}
    go.set()
    assert bridge.receive()["id"] == slow


def test_a_burst_is_answered_whole_after_the_input_ends(daemon, bridge):
    daemon.answer = lambda request: request.succeed(text="x" * 100_000)
    sent = [bridge.begin("tools/call") for _ in range(100)]
    assert sorted(reply["id"] for reply in bridge.finish() if "result" in reply) == sent


def test_a_modern_call_is_cancelled_by_hanging_up(user, daemon):
    hung_up = []
    daemon.answer = lambda request: hung_up.append(request.rfile.read() == b"")
    with Bridge(user, modern=True) as bridge:
        call = bridge.begin("tools/list")
        eventually(lambda: daemon.requests)
        bridge.notify("notifications/cancelled", {"requestId": call})
        assert eventually(lambda: hung_up) == [True]
        assert bridge.finish() == []
    assert len(daemon.requests) == 1


def test_a_legacy_cancellation_is_posted_and_the_late_reply_dropped(daemon, bridge):
    answered = threading.Event()

    def answer_late(request):
        eventually(lambda: len(daemon.requests) > 1)
        request.succeed()
        request.rfile.read()  # until the bridge has taken the reply and hung up
        answered.set()

    daemon.answer = answer_late
    call = bridge.begin("tools/call")
    eventually(lambda: daemon.requests)
    bridge.notify("notifications/cancelled", {"requestId": call})
    assert answered.wait(60)
    assert daemon.requests[1].message["params"] == {"requestId": call}
    daemon.answer = lambda request: request.succeed()
    assert bridge.result("ping") == {}
    assert bridge.finish() == []


def test_bad_lines_are_refused_and_the_bridge_goes_on(daemon, bridge):
    for line, code, request_id in [
        (b"{not json", -32700, None),
        (b'{"id":7,"method":"ping","params":"\xff"}', -32700, 7),
        (b'{"method":"ping","params":' + b"[" * 200_000 + b"]" * 200_000 + b',"id":"deep"}', -32700, "deep"),
        (b'{"params":{"a":1,"id":3},broken}', -32700, None),
        (b'[{"jsonrpc":"2.0","id":1,"method":"ping"}]', -32600, None),
        (b"null", -32600, None),
        (b'{"id":{},"method":"ping"}', -32600, None),
        (b'{"id":true,"method":"ping"}', -32600, None),
        (b'{"id":0,"method":5}', -32600, 0),
    ]:
        bridge.send(line)
        reply = bridge.receive()
        assert (reply["error"]["code"], reply["id"]) == (code, request_id), line[:60]
    bridge.send(b" \r")
    bridge.send({"jsonrpc": "2.0", "id": 9, "result": {}})
    assert bridge.result("ping") == {}
    assert len(daemon.requests) == 1


def test_lone_surrogates_reach_the_daemon_and_its_verdict_comes_back(daemon, bridge):
    daemon.answer = lambda request: request.respond(400, {"id": None, "error": {"code": -32700, "message": "No"}})
    meta = {**MODERN_META, "io.modelcontextprotocol/clientInfo": {"name": "\ud800"}}
    bridge.send({"id": "\ud800", "method": "tools/call", "params": {"name": "\ud800", "_meta": meta}})
    assert bridge.receive() == {"id": "\ud800", "error": {"code": -32700, "message": "No"}}


def test_a_line_of_exactly_32_mib_is_sent_and_one_more_byte_is_not(daemon, bridge):
    empty = json.dumps({"id": 5, "method": "ping", "params": "%s"}).encode()
    room = 32 * 2**20 - len(empty % b"")
    bridge.send(empty % (b"x" * room))
    assert "result" in bridge.receive()
    bridge.send(empty % (b"x" * (room + 1)))
    reply = bridge.receive()
    assert reply["id"] == 5 and "32 MiB" in reply["error"]["message"]
    assert len(daemon.requests) == 1


def test_an_endless_line_is_discarded_in_bounded_memory(daemon, bridge):
    bridge.process.stdin.write(b'{"method":"tools/call","params":{"text":"')
    for _ in range(256):
        bridge.process.stdin.write(b"x" * 2**20)
    assert psutil.Process(bridge.process.pid).memory_info().rss < 128 * 2**20
    bridge.send(b'"},"jsonrpc":"2.0","id":44}')
    assert bridge.receive()["id"] == 44
    assert bridge.result("ping") == {}
