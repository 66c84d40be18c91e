"""The AI clients that Pickclip can be installed in: one module each, listed here."""

from pickclip_installer.clients import (
    claude_code,
    claude_desktop,
    cline,
    codex,
    copilot,
    cursor,
    gemini,
    goose,
    lmstudio,
    opencode,
    vscode,
    windsurf,
    zed,
)
from pickclip_installer.clients.client import Client

_MODULES = (
    claude_desktop,
    claude_code,
    cursor,
    codex,
    vscode,
    copilot,
    gemini,
    windsurf,
    zed,
    cline,
    opencode,
    lmstudio,
    goose,
)
CLIENTS: dict[str, Client] = {module.CLIENT.name: module.CLIENT for module in _MODULES}

FAMILIES: dict[str, tuple[Client, ...]] = {"claude": (claude_desktop.CLIENT, claude_code.CLIENT)}
"""Names for several clients at once. Installing takes those that are present, or else the first."""
