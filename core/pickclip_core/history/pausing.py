"""Pausing the recording. A pause outlasts a restart."""

import math
import time

from pickclip_core.documents import DamagedFileError, Document
from pickclip_core.history import unrecorded
from pickclip_core.home import Home


def pause(home: Home, seconds: float | None) -> None:
    home.create()
    unrecorded.note(home)
    _document(home).write({"until": None if seconds is None else time.time() + seconds})


def resume(home: Home) -> None:
    _document(home).path.unlink(missing_ok=True)


def paused_until(home: Home) -> float | None:
    """None while recording, and infinity for a pause with no end."""
    until = _document(home).read().get("until", 0)
    if until is None:
        return math.inf
    if not isinstance(until, int | float):
        raise DamagedFileError(_document(home).path, '"until" must be a time')
    return until if until > time.time() else None


def describe(until: float) -> str:
    end = "`pickclip resume`" if until == math.inf else time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(until))
    return f"Recording is paused until {end}."


def _document(home: Home) -> Document:
    return Document(home.private / "pause.json")
