"""A secret that is kept in the OS keyring, or in a private file where the keyring does not take it."""

from pathlib import Path
from typing import Literal, NamedTuple

from pickclip_core.access import keyring_store
from pickclip_core.storage.files import write_private
from pickclip_core.storage.home import Home

Store = Literal["keyring", "file"]


class KeptSecret(NamedTuple):
    home: Home
    item: str
    """Its name in the keyring."""

    @property
    def file(self) -> Path:
        return self.home.private / self.item.replace(" ", "-")

    def write(self, secret: str) -> Store:
        """Gives where it went, which the caller records."""
        try:
            keyring_store.set(self.home, self.item, secret)
        except keyring_store.KeyringError:
            write_private(self.file, secret.encode())
            return "file"
        self.file.unlink(missing_ok=True)
        return "keyring"

    def read(self, store: Store | None) -> str | None:
        """None if it is gone."""
        if store == "keyring":
            return keyring_store.get(self.home, self.item)
        try:
            return self.file.read_text("ascii", "replace")
        except FileNotFoundError:
            return None
