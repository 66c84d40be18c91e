"""`pickclip-setup install CLIENT --config-only` and add-mcp, adding the same entry to the same file.

From the spawn to the exit; the median of runs in turns, each on a fresh copy of the file. npx is not counted.
Pickclip's figure includes its backup, its receipt, reading the result back, and an fsync of each file.

Small: a Claude Desktop config with two other servers; 151 runs, as the median of 31 varies by a tenth.
Large: a 5 MB `.claude.json`, most of it the prompt history of many projects; 11 runs.
"""

import json
import random
import shutil
import time
from functools import partial

from tests.benchmarks.measure import PEERS, Row, interleaved
from tests.support.offline import offline_user
from tests.support.programs import need
from tests.support.user import BRIDGE, SCRIPTS

PEER = "add-mcp"
SERVERS = {
    "filesystem": {"command": "npx", "args": ["-y", "@modelcontextprotocol/server-filesystem", "/home/me/notes"]},
    "time": {"command": "uvx", "args": ["mcp-server-time"], "env": {"TZ": "Europe/Lisbon"}},
}
WORDS = ("fix", "the", "failing", "test", "in", "parser", "and", "explain", "why", "café", '"quoted"', "→", "\n")


def encoded(config):
    return json.dumps(config, indent=2, ensure_ascii=False).encode()


def claude_state(size):
    chance = random.Random(0)
    projects = {}
    while size > 0:
        prompts = [" ".join(chance.choices(WORDS, k=chance.randrange(3, 40))) for _ in range(100)]
        history = [{"display": prompt, "pastedContents": {}} for prompt in prompts]
        project = {"allowedTools": [], "history": history, "mcpServers": {}, "lastCost": chance.random()}
        projects[f"/home/me/project-{len(projects)}"] = project
        size -= len(encoded({"projects": {"": project}}))
    return {"numStartups": 412, "projects": projects, "mcpServers": SERVERS}


def edit_ms(user, file, original, command):
    shutil.rmtree(user.data.root, ignore_errors=True)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(original)
    began = time.perf_counter()
    user.run(*command)
    took = time.perf_counter() - began
    servers = json.loads(file.read_bytes())["mcpServers"]
    assert servers.pop("Pickclip")["command"] == str(BRIDGE) and servers == SERVERS
    return took * 1000


def compare(user, client, path, config, rounds):
    commands = (
        [SCRIPTS / "pickclip-setup", "install", client, "--config-only"],
        [need("node"), PEERS / PEER, BRIDGE, "-n", "Pickclip", "-g", "-a", client, "-y"],
    )
    trials = (partial(edit_ms, user, user.home / path, encoded(config), command) for command in commands)
    return interleaved(*trials, rounds=rounds)


def run(scratch):
    with offline_user(scratch / "home") as user:
        desktop = ".config/Claude/claude_desktop_config.json"
        ours, peer = compare(user, "claude-desktop", desktop, {"mcpServers": SERVERS}, rounds=151)
        met = ours <= 0.9 * peer
        yield Row("`install --config-only`, small file", ours, peer, "ms", PEER, "ratio at most 0.9", met)

        ours, peer = compare(user, "claude-code", ".claude.json", claude_state(5_000_000), rounds=11)
        met = ours <= 0.5 * peer
        yield Row("`install --config-only`, 5 MB `.claude.json`", ours, peer, "ms", PEER, "ratio at most 0.5", met)
