"""Every setting, declared once. They are read afresh at each use, so that a change takes effect at once."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pickclip_core.documents import DamagedFileError, Document
from pickclip_core.errors import PickclipError
from pickclip_core.home import Home

T = TypeVar("T")


@dataclass(frozen=True)
class Setting(Generic[T]):
    key: str
    default: T
    parse: Callable[[Any], T]
    """Takes a stored value or typed text. Its ValueError completes the sentence "KEY must be ..."."""
    help: str


def _whole(least: int, most: int) -> Callable[[Any], int]:
    def parse(value: Any) -> int:
        digits = re.fullmatch(r"[0-9]{1,18}|[0-9]{1,3}([,_][0-9]{3}){1,5}", str(value).strip())
        if not digits or not least <= (number := int(digits[0].replace(",", "_"))) <= most:
            raise ValueError(f"a whole number from {least:,} to {most:,}")
        return number

    return parse


def _one_of(*choices: str) -> Callable[[Any], str]:
    def parse(value: Any) -> str:
        if (choice := str(value).strip().lower()) not in choices:
            raise ValueError(f"one of {', '.join(choices)}")
        return choice

    return parse


PORT = Setting("port", 0, _whole(0, 65535), "The daemon's port on 127.0.0.1; 0 takes a free one at each start.")
BACKEND = Setting(
    "clipboard.backend",
    "auto",
    _one_of("auto", "embedded", "x11"),
    "Which clipboard to use; auto takes the desktop's where there is one.",
)
MAX_RESULT_BYTES = Setting(
    "mcp.max_result_bytes",
    900_000,
    _whole(10_000, 1 << 30),
    "The largest tool result; longer text comes in pages, and images are scaled down.",
)

ALL: dict[str, Setting[Any]] = {each.key: each for each in list(globals().values()) if isinstance(each, Setting)}


class Settings:
    """The settings as they stand now."""

    def __init__(self, home: Home) -> None:
        self._document = document(home)
        self._stored = self._document.read()

    def __getitem__(self, setting: Setting[T]) -> T:
        if setting.key not in self._stored:
            return setting.default
        try:
            return setting.parse(self._stored[setting.key])
        except ValueError as error:
            raise DamagedFileError(self._document.path, f"{setting.key} must be {error}") from error


def document(home: Home) -> Document:
    return Document(home.private / "settings.json")


def named(key: str) -> Setting[Any]:
    if key not in ALL:
        raise PickclipError(f"There is no setting {key!r}.", "`pickclip-setup settings list` shows them all.")
    return ALL[key]


def change(home: Home, setting: Setting[T], value: object) -> T:
    try:
        parsed = setting.parse(value)
    except ValueError as error:
        raise PickclipError(f"{setting.key} must be {error}, not {value!r}.") from error
    home.create()
    with document(home).edit() as stored:
        stored[setting.key] = parsed
    return parsed
