"""One driver a desktop for the back ends' contract: it copies and pastes as another app would.

Formats go by kind: text, html, rtf, png, tiff, and marker for "do not record".
"""

import contextlib
import io
import random
import sys
from concurrent.futures import ThreadPoolExecutor

import PIL.Image

from tests.support.pasteboard import Mac
from tests.support.wayland import ExtOnly, Sway
from tests.support.windows import WindowsDriver
from tests.support.x11 import XServer

LINUX_NAMES = {
    "text": "UTF8_STRING",
    "html": "text/html",
    "rtf": "text/rtf",
    "png": "image/png",
    "tiff": "image/tiff",
    "marker": "x-kde-passwordManagerHint",
}


def picture(format="PNG", size=(40, 30), mode="RGB"):
    """Noise, which does not compress."""
    noise = PIL.Image.frombytes("RGB", size, random.Random(0).randbytes(size[0] * size[1] * 3))
    file = io.BytesIO()
    noise.convert(mode).save(file, format)
    return file.getvalue()


def serve(backend, other_app):
    """Keep the back end answering while `other_app` runs."""
    with ThreadPoolExecutor(1) as pool:
        result = pool.submit(other_app)
        while not result.done():
            assert backend.next_offer(0.01) is None
        return result.result()


class X11Driver:
    def __init__(self, monkeypatch, stack):
        self.names = LINUX_NAMES
        self.server = stack.enter_context(XServer())
        self._stack = stack
        monkeypatch.setenv("DISPLAY", self.server.display)

    def open(self):
        from pickclip_core.clipboard.x11 import X11Backend

        return self._stack.enter_context(contextlib.closing(X11Backend()))

    def copy(self, app=None, **formats):
        """Returns the list, which grows, of the formats that the app is asked for."""
        targets = {self.names[kind]: data for kind, data in formats.items()}
        if sum(map(len, targets.values())) < 200_000:
            return self.server.copy_many(targets, wm_class=app).requested
        [(target, data)] = targets.items()
        return self.server.copy(data, target)

    def clear(self):
        self.server.quit_apps()

    def paste(self, backend, kind):
        return serve(backend, lambda: self.server.paste(self.names.get(kind, kind)))

    def is_marked(self, backend):
        return self.paste(backend, "marker") == b"secret"


class WaylandDriver:
    names_source_app = False

    def __init__(self, monkeypatch, stack):
        self.names = LINUX_NAMES
        self.server = stack.enter_context(Sway())
        self._stack = stack
        for name, value in self.server.session.items():
            monkeypatch.setenv(name, value)

    def open(self):
        from pickclip_core.clipboard.wayland import WaylandBackend

        return self._stack.enter_context(contextlib.closing(WaylandBackend()))

    def copy(self, app=None, **formats):
        return self.server.copy_many({self.names[kind]: data for kind, data in formats.items()}).requested

    def clear(self):
        self.server.quit_apps()

    def paste(self, backend, kind):
        return serve(backend, lambda: self.server.paste("--type", self.names.get(kind, kind)))

    def is_marked(self, backend):
        return self.paste(backend, "marker") == b"secret"


class WaylandExtDriver(WaylandDriver):
    def __init__(self, monkeypatch, stack):
        super().__init__(monkeypatch, stack)
        self._relay = ExtOnly(self.server)
        monkeypatch.setenv("WAYLAND_DISPLAY", self._relay.path)

    def open(self):
        backend = super().open()
        assert self._relay.was_bound
        return backend


class MacDriver:
    def __init__(self, monkeypatch, _stack):
        self.names = {
            "text": "public.utf8-plain-text",
            "html": "public.html",
            "rtf": "public.rtf",
            "png": "public.png",
            "tiff": "public.tiff",
            "marker": "org.nspasteboard.ConcealedType",
        }
        self.mac = Mac(monkeypatch)

    def open(self):
        return self.mac.module.MacBackend()

    def copy(self, app=None, **formats):
        if app:
            self.mac.front = f"org.example.{app}"
            self.mac.running[self.mac.front] = app
        self.mac.copy({self.names[kind]: data for kind, data in formats.items()})
        self.mac.requested = []
        return self.mac.requested

    def clear(self):
        self.mac.copy()

    def paste(self, _backend, kind):
        return self.mac.items[0].formats.get(self.names[kind], b"")

    def is_marked(self, _backend):
        return self.names["marker"] in self.mac.items[0].formats


DRIVERS = {
    "x11": X11Driver,
    "wayland-wlr": WaylandDriver,
    "wayland-ext": WaylandExtDriver,
    "macos": MacDriver,
}
if sys.platform == "win32":
    DRIVERS = {"windows": WindowsDriver}
