"""What `doctor --fix` does to Pickclip's own files and daemon."""

import contextlib
import os
import time
from dataclasses import dataclass
from pathlib import Path

from pickclip_bridge import discovery
from pickclip_bridge.locks import is_held
from pickclip_core import control, lifecycle, settings
from pickclip_core.access import switches, token
from pickclip_core.clipboard import desktops
from pickclip_core.database import Database
from pickclip_core.documents import DamagedFileError
from pickclip_core.errors import PickclipError
from pickclip_core.home import Home
from pickclip_installer.plan import Outcome


def may_start(home: Home) -> bool:
    """A repair starts the daemon only where a bridge could."""
    return not lifecycle.is_stopped(home) and switches.AI_TOOLS in switches.read(home)


@dataclass(frozen=True)
class MakePrivate:
    path: Path
    bits: int
    """The permissions to take away."""

    def preview(self) -> Outcome:
        return Outcome(f"Would close {self.path} to other users.")

    def apply(self) -> Outcome:
        self.path.chmod(self.path.stat().st_mode & 0o7777 & ~self.bits)
        notes = () if self.path.is_dir() else ("If somebody may have read it, run `pickclip-setup token regenerate`.",)
        return Outcome(f"Closed {self.path} to other users.", notes=notes)


@dataclass(frozen=True)
class ResetSettings:
    home: Home

    def preview(self) -> Outcome:
        return Outcome(f"Would set {settings.document(self.home).path} aside, and keep the settings that can be read.")

    def apply(self) -> Outcome:
        document, kept = settings.document(self.home), {}
        with contextlib.suppress(DamagedFileError):
            kept = document.read()
        for key in kept.keys() & settings.ALL.keys():
            try:
                settings.ALL[key].parse(kept[key])
            except ValueError:
                del kept[key]
        aside = _set_aside(document.path)
        document.write(kept)
        note = "Whatever could not be read is back at its default: check `pickclip-setup settings list`."
        return Outcome(f"Set the damaged settings aside as {aside}.", notes=(note,))


@dataclass(frozen=True)
class SetDatabaseAside:
    home: Home
    database: Database

    def preview(self) -> Outcome:
        return Outcome(f"Would set {self.database.path(self.home)} aside and start a new one.")

    def apply(self) -> Outcome:
        from filelock import Timeout

        from pickclip_core.daemon_lock import daemon_lock

        was_running = is_held(self.home.layout.daemon_lock)
        lifecycle.end(self.home)  # it would go on writing to the file under its new name
        try:
            with daemon_lock(self.home).acquire(timeout=3):
                aside = self.database.set_aside(self.home)
        except Timeout as error:
            raise PickclipError(
                "A client keeps starting the daemon.", "Run `pickclip-setup agent stop` and try again."
            ) from error
        if was_running and not lifecycle.is_stopped(self.home):
            lifecycle.start(self.home)
        return Outcome(f"Set the damaged {self.database.name} database aside as {aside}.")


@dataclass(frozen=True)
class RecordLaunch:
    home: Home

    def preview(self) -> Outcome:
        return Outcome("Would record anew how to start the daemon.")

    def apply(self) -> Outcome:
        try:
            lifecycle.launch_record(self.home).read()
        except DamagedFileError as error:
            _set_aside(error.path)
        lifecycle.record_launch(self.home, desktops.session_of(os.environ))
        return Outcome("Recorded anew how to start the daemon.")


@dataclass(frozen=True)
class RemoveLeftovers:
    """The files by which a daemon that has died was found."""

    home: Home

    def preview(self) -> Outcome:
        return Outcome("Would remove the address of a daemon that has gone.")

    def apply(self) -> Outcome:
        layout = self.home.layout
        if is_held(layout.daemon_lock):
            return Outcome("A new daemon has already replaced the stale address.", changed=False)
        if (published := discovery.read(layout)) and published.token.startswith(token.PREFIX):
            Path(layout.discovery).unlink(missing_ok=True)
        Path(layout.control).unlink(missing_ok=True)
        return Outcome("Removed the address of a daemon that has gone.")


@dataclass(frozen=True)
class ReloadDaemon:
    home: Home

    def preview(self) -> Outcome:
        return Outcome("Would have the daemon take its port and publish its address again.")

    def apply(self) -> Outcome:
        control.reload(self.home)
        return Outcome("Had the daemon take its port and publish its address again.")


@dataclass(frozen=True)
class StartDaemon:
    """Also replaces a daemon that is outdated, or lacks the desktop."""

    home: Home

    def preview(self) -> Outcome:
        return Outcome("Would start the daemon, which records what you copy.")

    def apply(self) -> Outcome:
        if not may_start(self.home):
            return Outcome("Left the daemon alone: it has just been switched off.", changed=False)
        lifecycle.start(self.home)
        return Outcome("Started the daemon, which records what you copy.")


def _set_aside(path: Path) -> Path:
    return path.rename(path.with_stem(f"{path.stem}.damaged-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"))
