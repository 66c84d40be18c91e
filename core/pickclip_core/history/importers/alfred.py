"""Alfred's clipboard history: text in a table, and images and lists of files in a folder beside it."""

import plistlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote
from xml.parsers.expat import ExpatError

from pickclip_core.clipboard import file_lists
from pickclip_core.clipboard.formats import MACOS
from pickclip_core.history.importers.source import APPLE_EPOCH, DAMAGED, FILE_GONE, Entry, LeftOut, Source
from pickclip_core.history.importers.sqlite_copy import named_rows, open_copy

_IMAGE, _FILES = 1, 2


def _places() -> list[Path]:
    support = Path.home() / "Library/Application Support"
    return [support / folder / "Databases/clipboard.alfdb" for folder in ("Alfred", "Alfred 3", "Alfred 2")]


def _read(store: Path) -> Iterator[Entry | LeftOut]:
    with open_copy(store) as connection:
        for row in named_rows(connection, "clipboard", "ORDER BY ts DESC, rowid DESC"):
            try:
                data = _data(row, Path(f"{store}.data"))
            except FileNotFoundError:
                yield FILE_GONE
            except (OSError, ValueError, TypeError, ExpatError):
                yield DAMAGED
            else:
                copied_at = row["ts"] + APPLE_EPOCH if isinstance(row["ts"], int | float) else None
                yield Entry(data, MACOS, copied_at=copied_at, source_app=str(row.get("app") or "") or None)


def _data(row: Mapping[str, Any], folder: Path) -> dict[str, bytes]:
    if row.get("dataType") not in (_IMAGE, _FILES):
        return {"public.utf8-plain-text": str(row["item"] or "").encode()}
    payload = (folder / Path(row["dataHash"]).name).read_bytes()
    if row["dataType"] == _IMAGE:
        return {"public.tiff": payload}
    return {file_lists.MACOS: "\n".join(f"file://{quote(path)}" for path in plistlib.loads(payload)).encode()}


SOURCE = Source("Alfred", _places, _read)
