"""Reading a request's body in bounded memory, whether its length was declared or it comes in chunks."""

from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pickclip_bridge.messages import TOO_MANY_VALUES, has_too_many_values
from pickclip_core.server import guard


async def read(request: Request, max_bytes: int) -> bytes:
    """Raises RefusedError, or ClientDisconnect."""
    pieces, size = [], 0
    async for piece in request.stream():
        size += len(piece)
        guard.check_size(size, max_bytes)
        pieces.append(piece)
    body = b"".join(pieces)
    if has_too_many_values(body):
        raise guard.RefusedError(413, TOO_MANY_VALUES)
    return body


def handing_on(body: bytes, app: ASGIApp) -> ASGIApp:
    """`app`, for a request whose body has been read already."""
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def respond(scope: Scope, receive: Receive, send: Send) -> None:
        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        await app(scope, replay, send)

    return respond
