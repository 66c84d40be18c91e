"""What installs have created, so that it is not taken for a sign of the client itself."""

import contextlib
import functools
from pathlib import Path

from pickclip_core.errors import PickclipError
from pickclip_core.storage.home import Home
from pickclip_installer.entries import receipts
from pickclip_installer.entries.inspection import inspect
from pickclip_installer.formats.proof import without
from pickclip_installer.machine import Machine


def current_machine(home: Home) -> Machine:
    """This machine, with `made_by_us` filled in. A file that has gained other contents is the client's by now."""
    made: set[Path] = set()
    recorded = receipts.everywhere(home)
    for receipt in filter(lambda each: each.created, recorded):
        location = receipt.location
        ours = [each.location.key for each in recorded if each.location.place.path == location.place.path]
        made.update(receipt.created[1:])
        with contextlib.suppress(PickclipError, OSError):
            if not functools.reduce(without, ours, location.client.format.parse(inspect(home, location).text)):
                made.add(receipt.created[0])
    return Machine.current()._replace(made_by_us=frozenset(made))
