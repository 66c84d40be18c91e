"""How many of 200 quick copies reach the history: the daemon and CopyQ, each on an Xvfb of its own.

Each copy is a new xclip with a different text. The pause runs from the moment it owns the clipboard to the start
of the next. A copy counts if its whole text is in the history afterwards. Both have their default settings, except
that CopyQ keeps 2,000 items.

10 ms: the median of 3 runs in turns, after one to warm up. 50 ms: one run each.
"""

import time
import uuid
from functools import partial

from tests.benchmarks import watchers
from tests.benchmarks.measure import Row, interleaved

COPIES = 200


def captured(watcher, pause):
    texts = [f"Copy {uuid.uuid4()}" for _ in range(COPIES)]
    for text in texts:
        watcher.server.copy(text)
        time.sleep(pause)
    time.sleep(0.5)  # the last copy stays, as it would for a person
    watcher.catch_up()
    return len(set(texts) & set(watcher.texts()))


def row(pause_ms, ours, peer, least):
    work = f"Copies captured of {COPIES} on X11, {pause_ms} ms apart"
    return Row(work, ours, peer, "copies", watchers.PEER, f"at least {least}", ours >= least)


def run(scratch):
    with watchers.copyq(scratch) as copyq, watchers.pickclip(scratch) as pickclip:
        ours, peer = interleaved(partial(captured, pickclip, 0.01), partial(captured, copyq, 0.01), rounds=3)
        yield row(10, ours, peer, least=190)
        yield row(50, captured(pickclip, 0.05), captured(copyq, 0.05), least=COPIES)
