"""Getting the daemon to serve, and proving that an entry reaches it."""

from dataclasses import dataclass

from pickclip_core import lifecycle
from pickclip_core.access import switches
from pickclip_core.clipboard.desktops import caveat
from pickclip_core.errors import PickclipError
from pickclip_core.home import Home
from pickclip_installer.entries import inspect
from pickclip_installer.handshake import HandshakeError, handshake
from pickclip_installer.machine import Machine
from pickclip_installer.plan import Outcome
from pickclip_installer.slots import Slot


@dataclass(frozen=True)
class StartServing:
    home: Home

    def preview(self) -> Outcome:
        return Outcome("Would switch AI Tools on and start Pickclip, which records what you copy.")

    def apply(self) -> Outcome:
        switches.turn_on(self.home, [switches.AI_TOOLS])
        daemon = lifecycle.start(self.home)
        if daemon.clipboard_problem:
            summary = "AI Tools is on and Pickclip is running, but it cannot reach the clipboard."
            return Outcome(summary, notes=(daemon.clipboard_problem,))
        note = caveat(daemon.backend)
        return Outcome("AI Tools is on. Pickclip is running and records what you copy.", notes=(note,) if note else ())


@dataclass(frozen=True)
class ProveEntry:
    """Runs what the file now says, rather than what was meant to be written."""

    home: Home
    slot: Slot
    machine: Machine

    def preview(self) -> Outcome:
        return Outcome(f"Would test the entry in {self.slot}.", changed=False)

    def apply(self) -> Outcome:
        found, title = inspect(self.home, self.slot), self.slot.client.title
        if not (found.is_ours and found.launch):
            raise PickclipError(
                f"Another program has just taken {self.slot.name} out of {self.slot}.", f"Quit {title} and try again."
            )
        try:
            tools = handshake(found.launch, self.machine)
        except HandshakeError as error:
            raise PickclipError(
                f"The entry in {self.slot} is written, but does not connect. {error.cause}",
                f"The daemon's log is {self.home.log}.",
            ) from error
        writing = "but not change them" if found.options.read_only else "and put text on your clipboard"
        return Outcome(
            f"Tested the entry: it connects and offers {len(tools)} tools. "
            f"{title} can read your clipboard and its history, {writing}.",
            changed=False,
        )
