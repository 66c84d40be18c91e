"""The bridge and mcp-remote, as stdio bridges to the same running daemon, which holds 100 clips.

Start: from the spawn to the reply to `initialize`; the median of 15 in turns. npx is not counted.
Memory: resident, after the list calls.
List call: `list_clipboard_history` for 20 clips, from writing the request to reading the reply; the median of 1,000 in
turns, after 200 to warm up. Both figures include the daemon's own work.
"""

import contextlib
import json
import subprocess
import time
from functools import partial

import psutil

from tests.benchmarks.measure import PEERS, Row, interleaved
from tests.support.bridge import CLIENT, LEGACY
from tests.support.offline import offline_user
from tests.support.programs import need
from tests.support.user import BRIDGE

PEER = "mcp-remote"
CLIPS = 100
LISTED = 20


@contextlib.contextmanager
def spawned(user, command):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*user.enter, *command], env=user.bare_env, cwd=user.home, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def send(process, **fields):
    process.stdin.write(json.dumps({"jsonrpc": "2.0", **fields}).encode() + b"\n")
    process.stdin.flush()


def exchange(process, method, **params):
    """Without the reading thread of tests.support.bridge, whose hand-over would be counted."""
    send(process, id=time.monotonic_ns() % 2**31, method=method, params=params)
    return json.loads(process.stdout.readline())["result"]


def initialize(process):
    assert exchange(process, "initialize", protocolVersion=LEGACY, capabilities={}, clientInfo=CLIENT)["serverInfo"]


@contextlib.contextmanager
def session(user, command):
    with spawned(user, command) as process:
        initialize(process)
        send(process, method="notifications/initialized")
        yield process


def start_ms(user, command):
    began = time.perf_counter()
    with spawned(user, command) as process:
        initialize(process)
        return (time.perf_counter() - began) * 1000


def list_ms(process):
    began = time.perf_counter()
    result = exchange(process, "tools/call", name="list_clipboard_history", arguments={"limit": LISTED})
    took = time.perf_counter() - began
    assert json.loads(result["content"][0]["text"])["count"] == LISTED
    return took * 1000


def serve_clips(user):
    user.setup("enable")
    with session(user, [BRIDGE]) as process:
        for number in range(CLIPS):
            text = f"Clip {number}: a sentence about as long as most that get copied."
            assert not exchange(process, "tools/call", name="push_to_clipboard", arguments={"text": text}).get(
                "isError"
            )


def run(scratch):
    node = need("node")
    with offline_user(scratch / "home") as user:
        serve_clips(user)
        found = user.discovery()
        options = ["--transport", "http-only", "--header", f"Authorization: Bearer {found['token']}"]
        commands = [BRIDGE], [node, PEERS / PEER, found["url"], *options]

        ours, peer = interleaved(*(partial(start_ms, user, command) for command in commands), rounds=15)
        yield Row("Bridge: spawn to `initialize` reply", ours, peer, "ms", PEER, "ratio at most 0.1", ours <= peer / 10)

        with session(user, commands[0]) as our_bridge, session(user, commands[1]) as peer_bridge:
            calls = partial(list_ms, our_bridge), partial(list_ms, peer_bridge)
            interleaved(*calls, rounds=200)
            our_call, peer_call = interleaved(*calls, rounds=1000)
            ours, peer = (psutil.Process(each.pid).memory_info().rss / 2**20 for each in (our_bridge, peer_bridge))
        yield Row("Bridge: resident memory", ours, peer, "MiB", PEER, "at most 16 MiB", ours <= 16)
        met = our_call <= 0.7 * peer_call
        yield Row("A list call through the bridge, p50", our_call, peer_call, "ms", PEER, "ratio at most 0.7", met)
