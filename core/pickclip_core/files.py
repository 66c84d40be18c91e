"""Writing a file so that a crash or a full disk leaves the old one whole."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def staged(target: Path, data: bytes) -> Iterator[Path]:
    """A synced 0600 file beside `target` that holds `data`. It is removed unless the caller renames it."""
    temporary = target.with_name(f".{target.name}.pickclip-{os.urandom(6).hex()}")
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
