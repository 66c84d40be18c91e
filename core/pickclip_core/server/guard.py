"""What a request must pass before it reaches a toolset. The order of the checks is part of the contract."""

import re
from collections.abc import Callable

from starlette.datastructures import Headers

from pickclip_bridge.home import READ_ONLY_HEADER
from pickclip_core.access import rate, switches
from pickclip_core.access.scopes import READ_SCOPES, Credential
from pickclip_core.storage.home import Home

CREDENTIAL = "pickclip.credential"
"""The key under which a request's Credential is left in its ASGI scope."""

_LOOPBACK = r"(localhost|127\.0\.0\.1|\[::1\])(:[0-9]{1,5})?"
_LOCAL_HOST = re.compile(_LOOPBACK, re.IGNORECASE)
_LOCAL_ORIGIN = re.compile(f"https?://{_LOOPBACK}", re.IGNORECASE)
_NOT_ACCEPTED = re.compile(r";\s*q=0(\.0*)?\s*(;|$)", re.IGNORECASE)


class RefusedError(Exception):
    def __init__(self, status: int, message: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.headers = headers


def is_local_host(host: str) -> bool:
    return bool(_LOCAL_HOST.fullmatch(host))


def is_local_origin(origin: str) -> bool:
    return bool(_LOCAL_ORIGIN.fullmatch(origin))


def check_local(headers: Headers) -> None:
    """Keeps web pages out, also those whose name has been rebound to this machine."""
    if not all(is_local_origin(origin) for origin in headers.getlist("origin")):
        raise RefusedError(403, "Pickclip does not answer web pages: the Origin header is not localhost.")
    if not is_local_host(headers.get("host", "")):
        raise RefusedError(421, "The Host header is not localhost. Use the url in mcp.json.")


def bearer(headers: Headers) -> str:
    scheme, _, secret = headers.get("authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""


def admit(home: Home, toolset: str, headers: Headers, identify: Callable[[str], Credential | None]) -> Credential:
    on = switches.read(home)
    for switch in (switches.AI_TOOLS, toolset):
        if switch not in on:
            raise RefusedError(403, switches.refusal(switch))
    credential = identify(bearer(headers))
    if credential is None:
        message = "The bearer token is missing, wrong or replaced. The current one is in mcp.json."
        raise RefusedError(401, message, {"WWW-Authenticate": "Bearer"})
    if READ_ONLY_HEADER in headers:
        return credential._replace(scopes=credential.scopes & READ_SCOPES)
    return credential


def check_message(method: str, headers: Headers, max_bytes: int) -> None:
    if method != "POST":
        raise RefusedError(405, "This endpoint takes POST alone.", {"Allow": "POST"})
    accepted = ",".join(headers.getlist("accept")).split(",")
    if not any(_is_json(each) and not _NOT_ACCEPTED.search(each) for each in accepted):
        raise RefusedError(406, "Send the header `Accept: application/json`.")
    if not _is_json(headers.get("content-type", "")):
        raise RefusedError(406, "Send the header `Content-Type: application/json`.")
    check_size(int(headers.get("content-length", 0)), max_bytes)


def check_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise RefusedError(413, f"The request is too large: the limit is {max_bytes:,} bytes.")


def check_rate(limit: rate.RateLimit, credential: Credential) -> None:
    if credential.key is not None and (wait := limit.seconds_to_wait(credential.key)):
        message = f"This key has made {rate.REQUESTS} requests in the last minute. Try again in {wait} s."
        raise RefusedError(429, message, {"Retry-After": str(wait)})


def _is_json(media_type: str) -> bool:
    return media_type.partition(";")[0].strip().lower() == "application/json"
