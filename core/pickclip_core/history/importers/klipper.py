"""Klipper: SQLite since Plasma 6.3, with each format in a file of its own, and one QDataStream before that."""

import zlib
from collections.abc import Iterator
from pathlib import Path

from pickclip_core.clipboard.file_lists import URI_LIST
from pickclip_core.clipboard.formats import LINUX
from pickclip_core.history.importers.qt_stream import QtStream
from pickclip_core.history.importers.source import FILE_GONE, Entry, LeftOut, Source, xdg_folder
from pickclip_core.history.importers.sqlite_copy import named_rows, open_copy

_NEWEST_FIRST = "ORDER BY coalesce(last_used_time, added_time) DESC, rowid DESC"


def _places() -> list[Path]:
    folder = xdg_folder("XDG_DATA_HOME", ".local/share") / "klipper"
    return [folder / "history3.sqlite", folder / "history2.lst"]


def _read(store: Path) -> Iterator[Entry | LeftOut]:
    with store.open("rb") as file:
        is_database = file.read(6) == b"SQLite"
    return _read_database(store) if is_database else _read_stream(store)


def _read_database(store: Path) -> Iterator[Entry | LeftOut]:
    with open_copy(store) as database:
        for row in named_rows(database, "main", _NEWEST_FIRST):
            data = dict.fromkeys(str(row["mimetypes"]).split(","), b"")  # a concealment marker needs only its name
            if row["text"]:
                data["text/plain"] = str(row["text"]).encode()
            is_whole = True
            for name, file in database.execute("SELECT mimetype, data_uuid FROM aux WHERE uuid = ?", (row["uuid"],)):
                if isinstance(name, str) and (name.startswith("text/") or name in LINUX.names):
                    try:
                        data[name] = (store.parent / f"data/{row['uuid']}/{file}").read_bytes()
                    except FileNotFoundError:
                        is_whole = False
            entry = Entry(data, copied_at=row["last_used_time"] or row["added_time"], pinned=bool(row["starred"]))
            yield entry if is_whole or any(data.values()) else FILE_GONE


def _read_stream(store: Path) -> Iterator[Entry]:
    file = QtStream(store.read_bytes())
    checksum, body = file.number(), file.byte_array()
    if zlib.crc32(body) != checksum:
        raise ValueError("its checksum is wrong")
    stream = QtStream(body)
    stream.byte_array()  # Klipper's version
    while not stream.at_end:
        match stream.string():
            case "string":
                yield Entry({"text/plain": stream.string().encode()})
            case "image":
                yield Entry({"image/png": stream.image()})
            case "url":
                addresses = b"\n".join([stream.byte_array() for _ in range(stream.number())])
                for _ in range(2 * stream.number()):  # KIO's metadata
                    stream.string()
                stream.number()  # whether it was a cut
                yield Entry({URI_LIST: addresses, "text/plain": addresses})
            case _:
                raise ValueError("it has an item of an unknown kind")


SOURCE = Source("Klipper", _places, _read)
