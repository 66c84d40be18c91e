"""What a tool and a toolset consist of."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from pickclip_core.clipboard.backend import Image
from pickclip_core.clipboard.watch import Clipboard
from pickclip_core.home import Home
from pickclip_core.server.toolsets.arguments import Arguments


@dataclass(frozen=True)
class Context:
    """What a handler has to work with."""

    home: Home
    clipboard: Clipboard
    backend: str


@dataclass(frozen=True)
class Reply:
    """One JSON text block, and perhaps an image block after it."""

    data: Any
    image: Image | None = None


@dataclass(frozen=True)
class Tool:
    name: str
    title: str
    description: str
    arguments: type[Arguments]
    scopes: tuple[str, ...]
    effect: Literal["reads", "adds", "destroys"]
    handler: Callable[[Context, Any], Reply]
    """Runs on a worker thread. A PickclipError becomes an `isError` result."""
    idempotent: bool = False
    slow: bool = False
    """Waits on a model or the network, so it gets a thread that no other tool needs."""


@dataclass(frozen=True)
class Toolset:
    name: str
    server_name: str
    instructions: str
    tools: tuple[Tool, ...]
    max_body_bytes: int = 2 << 20
