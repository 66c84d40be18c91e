"""Whether each client can read its file, and finds our entry in it."""

import sys
from collections.abc import Iterator

from pickclip_core.errors import PickclipError, explained
from pickclip_core.storage.home import Home
from pickclip_installer.doctor import connection
from pickclip_installer.doctor.check_result import CheckResult, guarded
from pickclip_installer.doctor.rewriting import needs_rewriting
from pickclip_installer.entries import receipts
from pickclip_installer.entries.inspection import FoundEntry, inspect, link_fault
from pickclip_installer.entries.locations import EntryLocation
from pickclip_installer.entries.states import known_locations
from pickclip_installer.extension.apps import APPS, installed
from pickclip_installer.formats.proof import lookup
from pickclip_installer.machine import Machine
from pickclip_installer.program.bridge import Transport

_TOLERATE_A_BOM = ("claude-code", "codex")


def check(home: Home, machine: Machine) -> Iterator[CheckResult]:
    """A project's file is checked only if we installed into it: the check runs its command, which may be anybody's."""
    findings = [
        finding
        for location in known_locations(home, machine)
        for finding in guarded(location.client.name, _findings(home, machine, location))
    ]
    yield from findings
    if not findings and not any(installed(app, machine) for app in APPS.values()):
        message = "Pickclip is not installed in any client."
        yield CheckResult("clients", "warn", message, "Run `pickclip-setup install`.")


def _findings(home: Home, machine: Machine, location: EntryLocation) -> Iterator[CheckResult]:
    name = location.client.name
    try:
        found = inspect(home, location)
    except (PickclipError, OSError) as error:
        cause = explained(error).cause
        next_step = f"Correct the file, or roll it back with `{location.command('restore', machine)}`."
        if receipts.find(home, location):
            yield CheckResult(name, "fail", cause, next_step)
        else:
            yield CheckResult(name, "warn", cause, "Correct the file.")
        return
    if found.is_foreign:
        message = f'"{location.name}" in {location} is a server that this Pickclip did not install.'
        next_step = f"To replace it, run `{location.command('install', machine)} --force`."
        yield CheckResult(name, "fail" if found.receipt else "warn", message, next_step)
    elif found.is_ours:
        yield from _others_urls(found)
        if location.shape.is_disabled(found.entry):
            message = f"{location.name} is switched off in {location}."
            yield CheckResult(name, "warn", message, f"Switch it on in {location.client.title}.")
        else:
            yield from _file_faults(home, machine, found)
            if not (found.remote and location.shape.no_http):
                yield from connection.findings(home, machine, found)
    elif found.receipt and not location.place.path.parent.exists():
        next_step = f"If that was meant, run `{location.command('uninstall', machine)}`."
        yield CheckResult(name, "warn", f"The folder that held {location} is gone.", next_step)
    elif found.receipt:
        yield needs_rewriting(home, machine, found, f"{location.name} has vanished from {location}.")


def _file_faults(home: Home, machine: Machine, found: FoundEntry) -> Iterator[CheckResult]:
    location, encoding = found.location, found.file.encoding
    if fault := link_fault(location):
        yield CheckResult(location.client.name, "fail", fault.cause, fault.next_step)
    if found.remote and location.shape.no_http:
        message = f"{location.label} is a `url` entry. {location.shape.no_http}"
        yield needs_rewriting(home, machine, found, message, transport=Transport.STDIO)
        return
    if encoding == "utf-8-sig" and location.client.name not in _TOLERATE_A_BOM:
        yield needs_rewriting(home, machine, found, f"The file of {location} starts with a byte order mark.")
    elif not encoding.startswith("utf-8"):
        yield needs_rewriting(home, machine, found, f"The file of {location} is {encoding.upper()}, not UTF-8.")
    if found.remote and found.remote.token and sys.platform != "win32" and found.file.real.stat().st_mode & 0o077:
        message = f"The file of {location} holds a secret, and is open to other users."
        yield needs_rewriting(home, machine, found, message)


def _others_urls(found: FoundEntry) -> Iterator[CheckResult]:
    location = found.location
    if not location.shape.no_http:
        return
    for server, entry in (lookup(location.client.format.parse(found.text), location.place.block) or {}).items():
        if server != location.name and location.shape.remote(entry):
            message = f'"{server}" in {location} is a `url` entry. {location.shape.no_http}'
            yield CheckResult(location.client.name, "fail", message, "Take that server out of the file.")
