"""Many clients, many calls, and clients that stall."""

import contextlib
import itertools
import json
import random
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.support.bridge import Bridge
from tests.support.ollama import StandInOllama
from tests.support.served import post, request_head, served
from tests.support.user import SCRIPTS, eventually

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads and sets the daemon's resources")
MIB = 1 << 20


@pytest.fixture(scope="module")
def person(tmp_path_factory):
    yield from served(tmp_path_factory)


def begin(bridge, tool, **arguments):
    return bridge.begin("tools/call", {"name": tool, "arguments": arguments})


def replies(bridge, count):
    return {reply["id"]: reply for reply in (bridge.receive() for _ in range(count))}


def data(reply):
    assert "result" in reply and not reply["result"].get("isError"), reply
    return json.loads(reply["result"]["content"][0]["text"])


def test_twenty_bridges_and_the_command_line_each_get_their_own_answers(person):
    def converse(number):
        """Every bridge uses the same request ids, and no two texts have the same length."""
        texts = [f"<{number}:{turn}>".ljust(20 + number * 10 + turn, ".") for turn in range(10)]
        with Bridge(person, modern=number % 2 == 0) as bridge:
            bridge.initialize()
            asked = {begin(bridge, "push_to_clipboard", text=text): len(text) for text in texts}
            assert {key: data(reply)["charCount"] for key, reply in replies(bridge, 10).items()} == asked
            random.Random(number).shuffle(texts)
            asked = {begin(bridge, "search_clipboard_history", query=text): [text] for text in texts}
            found = {key: data(reply)["items"] for key, reply in replies(bridge, 10).items()}
            assert {key: [clip["preview"] for clip in clips] for key, clips in found.items()} == asked
            bridge.json("get_current_clipboard")
            assert bridge.finish() == []

    def type_commands():
        for turn in range(3):
            person.pickclip("copy", f"typed {turn}")
            (clip,) = json.loads(person.pickclip("search", f"typed {turn}", "--json").stdout)["items"]
            person.pickclip("delete" if turn else "pin", clip["id"])

    (daemon,) = person.daemons()
    with ThreadPoolExecutor(21) as pool:
        for each in [pool.submit(type_commands), *(pool.submit(converse, number) for number in range(20))]:
            each.result()

    assert len(person.history("--limit", "1000")) == 201
    assert person.daemons() == [daemon]


@pytest.mark.timeout(480)
@pytest.mark.parametrize("total", [4_000, pytest.param(20_000, marks=pytest.mark.long)])
def test_memory_is_flat_over_many_calls(person, total):
    chance = random.Random(1)
    calls = {
        lambda: begin(bridge, "push_to_clipboard", text=f"note {chance.randrange(50)}"): 1,
        lambda: begin(bridge, "list_clipboard_history", limit=3): 4,
        lambda: begin(bridge, "search_clipboard_history", query=str(chance.random())): 2,
        lambda: begin(bridge, "get_current_clipboard"): 2,
        lambda: bridge.begin("tools/list"): 1,
        lambda: begin(bridge, "list_clipboard_history", limit=0): 10,
    }

    def held_after(count):
        for _ in range(count // 4):
            bridge.modern = chance.random() < 0.5
            asked = {call() for call in chance.choices(list(calls), calls.values(), k=4)}
            assert {key for key, reply in replies(bridge, 4).items() if "result" in reply} == asked
        return [(process.memory_info().rss, process.num_fds()) for process in processes]

    with Bridge(person) as bridge:
        processes = [*person.daemons(), psutil.Process(bridge.process.pid)]
        samples = [held_after(2000), *(held_after(500) for _ in range(2000, total, 500))]

    for held in zip(*samples, strict=True):
        memory, descriptors = zip(*held, strict=True)
        # A leak shows in every step. The largest may be one of Python's own tables, which doubles once, by 2 MB.
        steps = sorted(later - earlier for earlier, later in itertools.pairwise(memory))
        assert sum(steps[:-1]) < 2 * MIB  # about 100 bytes a call, in the long run
        assert steps[-1] < 4 * MIB  # the whole of the doubled table
        assert descriptors[-1] - descriptors[0] < 10


def test_clients_that_stall_hold_up_nobody_and_are_dropped_but_a_slow_call_is_not(user):
    user.setup("settings", "set", "mcp.max_result_bytes", 16 * MIB)
    as_on_macos = 'ulimit -S -n 256 && exec "$0" enable'
    user.run("/bin/sh", "-c", as_on_macos, SCRIPTS / "pickclip-setup")
    user.pickclip("copy", "teh")
    (typo,) = user.history()
    user.pickclip("copy", input="x" * (8 * MIB))  # more than the kernel will buffer
    found, (daemon,) = user.discovery(), user.daemons()
    read = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "get_current_clipboard"}})
    head = request_head(found, Content_Length=len(read))
    stalls = [
        b"",
        head[:40],
        head + read[:20].encode(),
        request_head(found, Transfer_Encoding="chunked") + b"5\r\n{",
        request_head(found, Content_Length=100, Authorization="Bearer wrong") + b"{",
    ]

    with contextlib.ExitStack() as stack:

        def connect(sent):
            client = stack.enter_context(socket.create_connection(("127.0.0.1", found["port"])))
            client.sendall(sent)
            return client

        def connected():
            return sum(bool(each.raddr) for each in daemon.net_connections("tcp") if each.laddr.port == found["port"])

        def trickle_until_all_are_dropped():
            for client in trickling:
                with contextlib.suppress(ConnectionError):
                    client.send(b" ")
            return connected() <= 1  # the call that waits for the model

        bridge = stack.enter_context(Bridge(user))
        model, may_answer = stack.enter_context(StandInOllama()), threading.Event()
        model.answer = lambda *_: may_answer.wait(60) and "the"
        user.setup("settings", "set", "ollama.host", model.host)
        begin(bridge, "run_action", action_id="fix", clip_id=typo["id"])
        eventually(lambda: model.requests)
        for _ in range(3):
            connect(head + read.encode()).recv(1, socket.MSG_PEEK)
        for sent in stalls * 50:
            connect(sent)
        trickling = [connect(head[:40]), connect(request_head(found, Content_Length=MIB))]

        assert bridge.json("list_clipboard_history")["count"] == 2
        assert post(found).status == 200
        user.pickclip("copy", "meanwhile")
        assert connected() > 150, "the others were served only after the stalled ones had gone"

        for sent in stalls * 100:
            connect(sent)
        assert bridge.json("get_current_clipboard")["content"] == "meanwhile"
        eventually(trickle_until_all_are_dropped, timeout=60)
        may_answer.set()
        assert data(bridge.receive())["result"] == "the"

    assert "Traceback" not in (log := user.data.log.read_text()) and "ERROR" not in log, log
