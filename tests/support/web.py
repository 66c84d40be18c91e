"""A web server on loopback that answers in the ways that a client must survive."""

import base64
import contextlib
import functools
import json
import threading
import uuid
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, urlsplit


@functools.cache
def bomb():
    """64 MiB in about 300 KiB."""
    packer = zlib.compressobj(1, wbits=31)
    return b"".join(packer.compress(b"a" * (1 << 20)) for _ in range(64)) + packer.flush()


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        self.server.seen.append({"method": self.command, "path": self.path, "headers": self.headers, "body": body})
        url = urlsplit(self.path)
        with contextlib.suppress(OSError):
            getattr(self, f"page_{url.path[1:]}", self.page_ok)(**dict(parse_qsl(url.query)))

    do_GET = do_POST = do_PUT = _serve

    def log_message(self, *_):
        pass

    def _reply(self, body=b"", status=200, kind="text/plain", **headers):
        self.send_response(status)
        for name, value in {"Content-Type": kind, **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def page_ok(self, **_):
        self._reply(b'{"ok": true}', kind="application/json", Set_Cookie="id=crumbs")

    def page_given(self, body, kind):
        self._reply(body.encode(kind.partition("charset=")[2] or "utf-8"), kind=kind)

    def page_redirect(self, to=None, status=302):
        self._reply(status=int(status), Location=to or self.path)

    def page_sign_in(self, to=None):
        """Gives the server's `cookie` and `token`, and with `to` redirects."""
        cookie, token = self.server.cookie, self.server.token
        body = json.dumps({"data": {"token": token, "ids": [7]}, "echo": cookie}).encode()
        redirect = {"status": 303, "Location": to} if to else {}
        self._reply(body, kind="application/json", Set_Cookie=f"sid={cookie}; Path=/; HttpOnly", **redirect)

    def page_me(self):
        cookie, token = self.server.cookie, self.server.token
        known = self.headers["Cookie"] == f"sid={cookie}" or self.headers["Authorization"] == f"Bearer {token}"
        self._reply(f"You are {cookie} and {token}".encode() if known else b"", 200 if known else 401)

    def page_leak(self, to, what):
        self._reply(status=302, Location=f"{to}/?v={getattr(self.server, what)}")

    def page_drip(self):
        self._reply()
        while not self.server.released.wait(0.02):
            self.wfile.write(b".")

    def page_endless(self):
        self._reply()
        while True:
            self.wfile.write("€".encode() * 9999)

    def page_bomb(self, encoding="gzip"):
        self._reply(bomb(), Content_Encoding=encoding)

    def page_binary(self):
        self._reply(b"\x89PNG\r\n\x1a\n\0\0", kind="image/png")

    def page_echo(self, pad=0):
        key = self.server.kept = self.headers.get("X-Key") or self.server.kept
        encoded = [base64.b64encode(f"{before}{key}!".encode()).decode() for before in ("", "a", "ab")]
        forms = [key, quote(key, safe=""), json.dumps(key).replace("/", "\\/"), *encoded]
        self._reply(("." * int(pad) + "\n".join(forms)).encode(), X_Echo=key)


@contextlib.contextmanager
def web_server(tls=None):
    """It has `url`, `host`, the requests that it has `seen`, and `released`, which ends a dripping reply."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.seen, server.released = [], threading.Event()
        server.cookie, server.token = uuid.uuid4().hex, uuid.uuid4().hex
        server.host = f"127.0.0.1:{server.server_port}"
        server.url = f"http://{server.host}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.released.set()
            server.shutdown()
