"""Flycut's preferences, which hold its clippings and its favourites, each newest first."""

import plistlib
from pathlib import Path
from xml.parsers.expat import ExpatError

from pickclip_core.clipboard.formats import MACOS
from pickclip_core.history.importers.source import DAMAGED, Entry, LeftOut, Source

_DOMAIN = "com.generalarcade.flycut"


def _places() -> list[Path]:
    homes = Path.home() / "Library/Containers" / _DOMAIN / "Data", Path.home()
    return [home / f"Library/Preferences/{_DOMAIN}.plist" for home in homes]


def _read(store: Path) -> list[Entry | LeftOut]:
    try:
        lists = plistlib.loads(store.read_bytes())["store"]
        found = [_entry(each, name != "jcList") for name in ("jcList", "favoritesList") for each in lists.get(name, [])]
    except (ExpatError, LookupError, TypeError, AttributeError) as error:
        raise ValueError("it holds no saved clippings") from error
    return sorted(found, key=lambda each: -(each.copied_at or 0) if isinstance(each, Entry) else 0)


def _entry(clipping: object, pinned: bool) -> Entry | LeftOut:
    if not isinstance(clipping, dict) or not isinstance(text := clipping.get("Contents"), str):
        return DAMAGED
    copied_at = clipping.get("Timestamp")
    return Entry(
        # The type may be a password manager's marker.
        {str(clipping.get("Type")): b"", "public.utf8-plain-text": text.encode(errors="replace")},
        MACOS,
        copied_at=copied_at if copied_at and isinstance(copied_at, int | float) else None,
        pinned=pinned,
        source_app=str(clipping.get("AppLocalizedName") or "") or None,
    )


SOURCE = Source("Flycut", _places, _read)
