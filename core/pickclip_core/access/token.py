"""The install token. Its recorded hash decides: a stored value that does not match it is dead."""

import contextlib
import hashlib
import secrets

from pickclip_core.documents import Document
from pickclip_core.files import write_private
from pickclip_core.home import Home

PREFIX = "pickclip_"


def fingerprint(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def _record(home: Home) -> Document:
    return Document(home.private / "token.json")


def current(home: Home) -> str:
    """The token, made on first use."""
    home.create()
    file = home.private / "token"
    with _record(home).edit() as record:
        with contextlib.suppress(FileNotFoundError):
            if fingerprint(stored := file.read_text("ascii", "replace")) == record.get("sha256"):
                return stored
        token = PREFIX + secrets.token_urlsafe(32)
        write_private(file, token.encode())
        record["sha256"] = fingerprint(token)
        return token


def matches(home: Home, secret: str) -> bool:
    return secrets.compare_digest(fingerprint(secret), _record(home).read().get("sha256", ""))
