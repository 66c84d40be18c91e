"""Clients that load another client's servers as well as their own, and so can meet Pickclip twice."""

from collections.abc import Iterator, Sequence

from pickclip_core.storage.home import Home
from pickclip_installer.clients import CLIENTS
from pickclip_installer.entries import receipts
from pickclip_installer.entries.inspection import holds_ours
from pickclip_installer.entries.locations import EntryLocation, Target
from pickclip_installer.machine import Machine


def warnings(home: Home, machine: Machine, written: Sequence[EntryLocation]) -> Iterator[str]:
    """One for each such pair of entries that `written` has a part in, whichever was installed first."""
    earlier = [receipt.location for receipt in receipts.everywhere(home) if receipt.location not in written]
    for own in (each for each in (*written, *earlier) if each.client.also_reads and each.scope(machine)):
        for scope, names in own.client.also_reads.items():
            for other in Target(scope).locations([CLIENTS[name] for name in names], machine, [own.toolset]):
                untouched = [each for each in (own, other) if each not in written]
                if len(untouched) < 2 and all(holds_ours(home, each) for each in untouched):
                    yield (
                        f"{own.client.title} can also read {other.label}, and may then list the tools twice. "
                        f"If it does, `{own.command('uninstall', machine)}` removes its own entry."
                    )
