"""Maccy's Core Data store: a row for each item, and one for each of its pasteboard types."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from pickclip_core.clipboard import file_lists
from pickclip_core.clipboard.formats import MACOS
from pickclip_core.history.importers.source import APPLE_EPOCH, Entry, Source
from pickclip_core.history.importers.sqlite_copy import named_rows, open_copy

_STORE = "Library/Application Support/Maccy/Storage.sqlite"
_SPACING = re.compile(r"[\s·⏎⇥]")
"""With the signs that Maccy draws for it."""


def _places() -> list[Path]:
    return [Path.home() / "Library/Containers/org.p0deje.Maccy/Data" / _STORE, Path.home() / _STORE]


def _read(store: Path) -> Iterator[Entry]:
    with open_copy(store) as connection:
        contents = defaultdict(list)  # ZITEM may have no index
        for key, item in connection.execute("SELECT Z_PK, ZITEM FROM ZHISTORYITEMCONTENT ORDER BY Z_PK"):
            contents[item].append(key)
        for row in named_rows(connection, "ZHISTORYITEM", "ORDER BY ZLASTCOPIEDAT DESC, Z_PK DESC"):
            data: dict[str, bytes] = {}
            for key in contents[row["Z_PK"]]:
                query = "SELECT ZTYPE, CAST(ifnull(ZVALUE, '') AS BLOB) FROM ZHISTORYITEMCONTENT WHERE Z_PK = ?"
                name, value = connection.execute(query, (key,)).get
                if name == file_lists.MACOS and name in data:  # a row for each file
                    data[name] += b"\n" + value
                elif isinstance(name, str):
                    data.setdefault(name, value)
            if "com.apple.is-remote-clipboard" in data and data.keys() & {*MACOS.text, *MACOS.html, *MACOS.rtf}:
                data.pop(file_lists.MACOS, None)  # Universal Clipboard's temporary file
            copied_at, app, pinned = row["ZLASTCOPIEDAT"], row.get("ZAPPLICATION"), bool(row.get("ZPIN"))
            yield Entry(
                data,
                MACOS,
                copied_at=copied_at + APPLE_EPOCH if isinstance(copied_at, int | float) else None,
                pinned=pinned,
                label=_own_title(row.get("ZTITLE") or "", data) if pinned else None,
                source_app=app,
                app_id=app,
            )


def _own_title(title: str, data: Mapping[str, bytes]) -> str | None:
    """A pin can be renamed. Any other title is the start of the text, a file's address or the words in an image."""
    text = data.get("public.utf8-plain-text", b"").decode(errors="replace")
    start = _SPACING.sub("", title.partition("...")[0])
    return title if text and file_lists.MACOS not in data and not _SPACING.sub("", text).startswith(start) else None


SOURCE = Source("Maccy", _places, _read)
