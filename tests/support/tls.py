"""HTTPS for a test's own server."""

import ssl
import subprocess

from tests.support.programs import need


def certificate(folder, name):
    """One file with a key and its self-signed certificate, for a name such as `IP:127.0.0.1` or `DNS:a.test`."""
    pem = folder / "both.pem"
    words = f"req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName={name}"
    subprocess.run([need("openssl"), *words.split(), "-out", pem, "-keyout", pem], check=True, capture_output=True)
    return pem


def serve_with(server, pem):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    server.socket = tls.wrap_socket(server.socket, server_side=True)
