"""What there is to declare about a client."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from pickclip_installer.bridge import Launch
from pickclip_installer.formats.base import Entry, Format, KeyPath
from pickclip_installer.machine import Machine


class Scope(StrEnum):
    USER = "user"
    PROJECT = "project"
    LOCAL = "local"


@dataclass(frozen=True)
class Place:
    """A block of servers in a file."""

    path: Path
    block: KeyPath = ("mcpServers",)
    locked: bool = False
    """Whether the client holds the folder `<path>.lock` while it writes."""


@dataclass(frozen=True)
class Shape:
    """How a client spells an entry. The defaults are the `command` and `args` that most of them take."""

    stdio_keys: Entry = field(default_factory=dict)
    """What a stdio entry needs besides its command."""
    transport_keys: frozenset[str] = frozenset({"type", "command", "args", "url", "headers", "headersHelper"})
    """The keys that say how to reach a server, over any transport. All others are the user's."""

    def stdio(self, launch: Launch) -> Entry:
        return {**self.stdio_keys, "command": launch.command, "args": list(launch.args)}

    def launch(self, entry: object) -> Launch | None:
        """What the client would start for `entry`, which may be anybody's and hold anything."""
        if not isinstance(entry, dict) or not isinstance(entry.get("command"), str):
            return None
        args, environment = entry.get("args"), entry.get("env")
        return Launch(
            entry["command"],
            tuple(map(str, args)) if isinstance(args, list) else (),
            {name: str(value) for name, value in environment.items()} if isinstance(environment, dict) else {},
        )


@dataclass(frozen=True)
class Client:
    name: str
    title: str
    format: Format
    shape: Shape
    places: Mapping[Scope, Callable[[Machine], Sequence[Place]]]
    """For each scope it has, every place that it may be reading: at least one."""
    is_present: Callable[[Machine], bool]
    restart: str
    """What makes it load a new entry, as a sentence."""
