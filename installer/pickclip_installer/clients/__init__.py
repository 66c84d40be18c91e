"""The AI clients that Pickclip can be installed in: one module each, listed here."""

from pickclip_installer.clients import claude_code, claude_desktop, cursor
from pickclip_installer.clients.client import Client

CLIENTS: dict[str, Client] = {module.CLIENT.name: module.CLIENT for module in (claude_desktop, claude_code, cursor)}

FAMILIES: dict[str, tuple[Client, ...]] = {"claude": (claude_desktop.CLIENT, claude_code.CLIENT)}
"""Names for several clients at once. Installing takes those that are present, or else the first."""
