"""Naming the app behind a copy."""

import contextlib

import psutil
import Xlib.error
from Xlib import X, Xatom
from Xlib.ext import res

from pickclip_core.clipboard.x11.connection import Connection

# Under XWayland the compositor owns the clipboard on behalf of every Wayland app.
_COMPOSITORS = frozenset(
    {"gnome-shell", "mutter", "kwin_wayland", "sway", "hyprland", "weston", "labwc", "wayfire", "river"}
    | {"cinnamon", "muffin", "gala", "cosmic-comp", "xwayland", "xwayland-satellite"}
)


def source_app(connection: Connection, owner: int) -> str | None:
    """The window's class, which says more than `java` or `python3`, or else the name of its process."""
    process = _process_name(connection, owner)
    if process and process.lower() in _COMPOSITORS:
        return None
    return _window_class(connection, owner) or process


def _process_name(connection: Connection, owner: int) -> str | None:
    # A remote display's process ids are another machine's.
    if connection.is_local and connection.display.has_extension(res.extname):
        with contextlib.suppress(Xlib.error.XError, psutil.Error):
            reply = connection.display.res_query_client_ids([{"client": owner, "mask": res.LocalClientPIDMask}])
            for client in reply.ids:
                for pid in client.value:
                    return psutil.Process(pid).name().encode(errors="replace").decode()
    return None


def _window_class(connection: Connection, owner: int) -> str | None:
    window = connection.display.create_resource_object("window", owner)
    with contextlib.suppress(Xlib.error.XError):
        if reply := window.get_property(Xatom.WM_CLASS, X.AnyPropertyType, 0, 64):
            return bytes(reply.value).rstrip(b"\0").rpartition(b"\0")[2].decode(errors="replace")
    return None
