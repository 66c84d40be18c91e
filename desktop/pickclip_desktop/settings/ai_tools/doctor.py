"""The doctor's findings, and its repairs."""

from collections.abc import Callable
from typing import Any

from pickclip_desktop.look import label
from pickclip_desktop.settings.ai_tools import setup
from pickclip_desktop.settings.job import Job
from pickclip_desktop.settings.widgets import Card, Page, Row, button


class Doctor:
    """It runs only when asked to, since it starts each client's bridge."""

    def __init__(self, page: Page, changed: Callable[[], object]) -> None:
        self.fix = button("Fix", lambda: self._run("Repairing…", "--fix"), "primary")
        check = button("Check", lambda: self._run("Checking…"))
        detail = "Tests the daemon, the clipboard and each client. Checking changes nothing."
        self.row = page.card("Doctor").add(Row("Something does not work?", detail, check, self.fix))
        self.fix.hide()
        self.findings = page.add(Card())
        self.findings.hide()
        self._job = Job(self.row.note, changed)

    def _run(self, doing: str, *options: str) -> None:
        self._job.run(doing, lambda: setup.report("doctor", *options), self._show)

    def _show(self, outcome: tuple[dict[str, Any], str]) -> str:
        report, said = outcome
        faults = [check for check in report["checks"] if check["level"] != "ok"]
        self.row.title.setText("Something needs your attention" if faults else "All is well")
        self.row.detail.say(f"{len(report['checks']) - len(faults)} of {len(report['checks'])} checks passed.")
        self.fix.setVisible(any(check["fixable"] for check in faults))
        self.findings.clear()
        self.findings.setVisible(bool(faults))
        for check in sorted(faults, key=lambda check: check["level"] != "fail"):
            level = label("Problem", "error") if check["level"] == "fail" else label("Warning", "faint")
            next_step = "Fix repairs this." if check["fixable"] else check["nextStep"] or ""
            self.findings.add(Row(check["message"], next_step, level))
        return said
