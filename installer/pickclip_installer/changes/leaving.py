"""What `uninstall --all` does once the entries are out."""

import contextlib
import shutil
from dataclasses import dataclass

from pickclip_core import lifecycle
from pickclip_core.access import switches
from pickclip_core.home import Home
from pickclip_installer.plan import Outcome


@dataclass(frozen=True)
class StopServing:
    home: Home

    def preview(self) -> Outcome:
        return Outcome("Would switch AI Tools off and stop the daemon.")

    def apply(self) -> Outcome:
        if self.home.private.exists():
            lifecycle.stop(self.home)  # first, since it works even if the switches' file is damaged
            switches.turn_off(self.home, [switches.AI_TOOLS])
        return Outcome("AI Tools is off and the daemon has stopped. Nothing is recorded.")


@dataclass(frozen=True)
class PurgeData:
    home: Home

    def preview(self) -> Outcome:
        return Outcome(f"Would delete {self.home.private}: the history, settings and backups.")

    def apply(self) -> Outcome:
        with contextlib.suppress(FileNotFoundError):
            shutil.rmtree(self.home.private.resolve())
        self.home.private.unlink(missing_ok=True)  # if it was a link to another disk
        with contextlib.suppress(OSError):  # another app may keep files there
            self.home.root.rmdir()
        return Outcome(f"Deleted {self.home.private}.")
