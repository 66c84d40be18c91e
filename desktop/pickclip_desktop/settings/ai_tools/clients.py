"""Each client with its state: those found on this computer, and the others folded away."""

from collections.abc import Callable
from typing import Any

from pickclip_desktop.settings.ai_tools import setup
from pickclip_desktop.settings.job import Job
from pickclip_desktop.settings.widgets import Card, Page, Row, ask, button
from pickclip_installer.clients import CLIENTS
from pickclip_installer.extension.apps import APPS

TITLES = {name: app.title for name, app in APPS.items()} | {name: client.title for name, client in CLIENTS.items()}

# A client with several entries is described by the first of these that one of them is in.
_STATES = {
    "installed": ("Connected", "good"),
    "unreadable": ("Its config file cannot be read", "error"),
    "foreign": ("Another server there is named Pickclip", "error"),
    "missing": ("It was connected, and the entry has gone", "error"),
    "not installed": ("Not connected", "faint"),
    "not found": ("Not found on this computer", "faint"),
}


class ClientRow(Row):
    def __init__(self, name: str, changed: Callable[[], object]) -> None:
        super().__init__(TITLES[name])
        self._name, self._state, self._job = name, "not found", Job(self.note, changed)
        self.extension = button("Install Extension", self._install_extension)
        self.action = button("Connect", self._connect_or_disconnect)
        self.action.setMinimumWidth(self.fontMetrics().horizontalAdvance("Disconnect") + 32)
        for control, offered in ((self.extension, APPS), (self.action, CLIENTS)):
            self.line.addWidget(control)
            if name not in offered:
                control.hide()

    def show_status(self, status: dict[str, Any]) -> None:
        entries = [each for each in status["clients"] if each["client"] == self._name]
        extensions = [each for each in status["extensions"] if each["client"] == self._name]
        self._state = min((each["state"] for each in entries), key=list(_STATES).index, default="not found")
        words, role = _STATES[self._state]
        if self._state == "installed":
            words += ", read-only" * all(each["readOnly"] for each in entries if each["state"] == "installed")
        elif any(each["enabled"] for each in extensions):
            words, role = "Connected by its extension", "good"
        elif self._name not in CLIENTS:
            words = "Takes an extension"
        self.detail.say(words, role)
        self.action.setText("Disconnect" if self._state == "installed" else "Connect")
        is_old = any(each["outOfDate"] for each in extensions)
        self.extension.setText("Update Extension" if is_old else "Install Extension")
        for control in (self.extension, self.action):
            control.setAccessibleName(f"{control.text()}: {TITLES[self._name]}")
            control.setAccessibleDescription(words)

    def _connect_or_disconnect(self) -> None:
        if self._state == "installed":
            self._job.run("Disconnecting…", lambda: setup.result("uninstall", self._name)[1])
        elif self._state == "foreign":
            question = f"Replace the server that is named Pickclip in {TITLES[self._name]}?"
            ask(self, question, "Its config file is backed up first.", "Replace", lambda: self._install("--force"))
        else:
            self._install()

    def _install_extension(self) -> None:
        self._install("--extension")

    def _install(self, *options: str) -> None:
        self._job.run("Connecting and testing…", lambda: setup.result("install", self._name, *options)[1])


class Clients:
    def __init__(self, page: Page, changed: Callable[[], object]) -> None:
        self._changed = changed
        self.unfold = button("Show others", self._fold, "flat")
        self.found = page.card("Clients", self.unfold)
        self.found.add(Row("Looking for clients…"))
        self.others = page.add(Card())
        self.others.hide()
        self.rows: dict[str, ClientRow] = {}
        self._found_names: set[str] = set()
        self.may_regroup = True
        """Only when the page is opened, so that a row does not move away from under the pointer."""

    def show_status(self, status: dict[str, Any]) -> None:
        found = {each["client"] for each in (*status["clients"], *status["extensions"])}
        if self.may_regroup and (found != self._found_names or not self.rows):
            self._group(found)
        self.may_regroup = False
        for row in self.rows.values():
            row.show_status(status)

    def _group(self, found: set[str]) -> None:
        self._found_names = found
        self.found.clear()
        self.others.clear()
        if not found:
            self.found.add(Row("No AI client was found on this computer", "You can connect one before you install it."))
        for name in sorted(TITLES, key=lambda name: TITLES[name].casefold()):
            self.rows[name] = (self.found if name in found else self.others).add(ClientRow(name, self._changed))

    def _fold(self) -> None:
        self.others.setVisible(self.others.isHidden())
        self.unfold.setText("Show others" if self.others.isHidden() else "Hide others")
