"""Installed extensions. Only their app can change them, so nothing here has a repair."""

from collections.abc import Iterator

from pickclip_core.storage.home import Home
from pickclip_installer.doctor.check_result import CheckResult
from pickclip_installer.extension.states import extension_states
from pickclip_installer.machine import Machine


def check(home: Home, machine: Machine) -> Iterator[CheckResult]:
    for state in extension_states(home, machine):
        app, extension = state.app, state.extension
        it = f"The {extension.toolset} extension {extension.version} in {app.title}"
        if not extension.enabled:
            yield CheckResult("extension", "warn", f"{it} is switched off.", f"Switch it on in {app.title}'s settings.")
        elif state.out_of_date:
            renew = f"Run `pickclip-setup install {app.name} --extension --toolset {extension.toolset}`."
            yield CheckResult("extension", "warn", f"{it} is out of date.", renew)
        elif state.out_of_date is None:
            yield CheckResult(
                "extension", "warn", f"{it} could not be compared with a new one.", "Install Pickclip again."
            )
        else:
            yield CheckResult("extension", "ok", f"{it} is up to date.")
        if state.also_in_config and extension.enabled:
            message = f"{it} and a config entry list the same tools twice."
            remove = f"Run `pickclip-setup uninstall {app.name} --toolset {extension.toolset}`."
            yield CheckResult("extension", "warn", message, remove)
