"""Writing a file so that a crash or a full disk leaves the old one whole."""

import contextlib
import glob
import os
import time
from collections.abc import Iterator
from pathlib import Path

_ABANDONED_SECONDS = 60


@contextlib.contextmanager
def staged(target: Path, data: bytes) -> Iterator[Path]:
    """A synced 0600 file beside `target` that holds `data`. It is removed unless the caller renames it."""
    prefix = f".{target.name}.pickclip-"
    _sweep(target.parent, prefix)
    temporary = target.with_name(prefix + os.urandom(6).hex())
    try:
        try:
            with open(temporary, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            error.filename = str(target)
            raise
        yield temporary
    finally:
        with contextlib.suppress(OSError):
            temporary.unlink()


def write_private(target: Path, data: bytes) -> None:
    with staged(target, data) as temporary:
        temporary.replace(target)


def _sweep(folder: Path, prefix: str) -> None:
    """Remove what a killed writer left, which may hold a secret."""
    with contextlib.suppress(OSError):
        for left in folder.glob(glob.escape(prefix) + "[0-9a-f]" * 12):
            if time.time() - left.stat().st_mtime > _ABANDONED_SECONDS:
                left.unlink()
