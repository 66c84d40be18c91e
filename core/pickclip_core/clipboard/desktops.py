"""Which back end serves which desktop."""

import pkgutil
import sys
from collections.abc import Mapping

from pickclip_core.clipboard.backend import Backend

EMBEDDED = "embedded"
SESSION_VARIABLES = (
    "DISPLAY",
    "XAUTHORITY",
    "WAYLAND_DISPLAY",
    "XDG_RUNTIME_DIR",
    "XDG_CURRENT_DESKTOP",
    "DBUS_SESSION_BUS_ADDRESS",
    "PYTHON_KEYRING_BACKEND",
)

_BACKENDS = {
    EMBEDDED: "embedded:EmbeddedBackend",
    "macos": "macos:MacBackend",
    "x11": "x11:X11Backend",
}
_CAVEATS = {
    EMBEDDED: "This is Pickclip's embedded clipboard, not a desktop's: `pickclip copy` and `pickclip paste` reach it.",
}


def session_of(environment: Mapping[str, str]) -> dict[str, str]:
    """The variables by which a process finds its desktop and its keyring."""
    return {name: environment[name] for name in SESSION_VARIABLES if environment.get(name)}


def choose(wanted: str, session: Mapping[str, str]) -> str:
    if wanted != "auto":
        return wanted
    if sys.platform == "darwin":
        return "macos"
    return "x11" if "DISPLAY" in session else EMBEDDED


def open_backend(name: str) -> Backend:
    backend: Backend = pkgutil.resolve_name(f"{__package__}.{_BACKENDS[name]}")()
    return backend


def caveat(name: str) -> str | None:
    """What a person should know about this back end."""
    return _CAVEATS.get(name)


def needs_owner(name: str) -> bool:
    """Whether a copy vanishes with the process that made it."""
    return name == "x11"
