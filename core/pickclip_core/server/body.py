"""Reading a request's body in bounded memory, whether its length was declared or it comes in chunks."""

import itertools
import re

from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pickclip_core.server import guard

MAX_TOKENS = 500_000
"""Strings, commas and opening brackets. Parsed, 32 MiB of `[],` take gigabytes, and every other client waits."""
_TOKEN = re.compile(rb'"[^"]*"|[\[{,]')


async def read(request: Request, max_bytes: int) -> bytes:
    """Raises RefusedError, or ClientDisconnect."""
    pieces, size = [], 0
    async for piece in request.stream():
        size += len(piece)
        guard.check_size(size, max_bytes)
        pieces.append(piece)
    body = b"".join(pieces)
    if _has_too_many_tokens(body):
        raise guard.RefusedError(413, "The request holds too many JSON values. Send less at a time.")
    return body


def handing_on(body: bytes, app: ASGIApp) -> ASGIApp:
    """`app`, for a request whose body has been read already."""
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def respond(scope: Scope, receive: Receive, send: Send) -> None:
        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        await app(scope, replay, send)

    return respond


def _has_too_many_tokens(body: bytes) -> bool:
    if sum(map(body.count, b'"[{,')) <= MAX_TOKENS:
        return False
    unescaped = body.replace(b"\\\\", b"").replace(b'\\"', b"")
    return any(itertools.islice(_TOKEN.finditer(unescaped), MAX_TOKENS, None))
