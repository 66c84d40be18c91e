"""When a broken entry may be written again, and what to tell the person when it may not."""

from pickclip_core.access import keys
from pickclip_core.errors import PickclipError
from pickclip_core.storage.home import Home
from pickclip_installer.changes.edits import PutEntry
from pickclip_installer.doctor.check_result import RUN_FIX, CheckResult
from pickclip_installer.entries.connection import key_name
from pickclip_installer.entries.inspection import FoundEntry
from pickclip_installer.machine import Machine
from pickclip_installer.program import bridge
from pickclip_installer.program.bridge import Transport


def needs_rewriting(
    home: Home, machine: Machine, found: FoundEntry, message: str, transport: Transport | None = None
) -> CheckResult:
    location = found.location
    if _would_grant_access(home, found, transport):
        command = location.command("install", machine) + (f" --transport {transport}" if transport else "")
        return CheckResult(location.client.name, "fail", message, f"To give it read-only access anew, run `{command}`.")
    try:
        program = bridge.find_program()
    except PickclipError as error:
        return CheckResult(location.client.name, "fail", message, str(error))
    fix = PutEntry(home, location, program, transport=transport)
    return CheckResult(location.client.name, "fail", message, RUN_FIX, fix)


def _would_grant_access(home: Home, found: FoundEntry, transport: Transport | None) -> bool:
    """Whether a rewrite would replace a revoked key, or swap a read-only key for the bridge, which can read more."""
    if found.options.transport is not Transport.HTTP or not found.options.read_only:
        return False
    if transport is Transport.STDIO:
        return True
    if found.remote and found.remote.token:
        return keys.find(home, found.remote.token) is None
    return key_name(found.location) not in [key.name for key in keys.listed(home)]
