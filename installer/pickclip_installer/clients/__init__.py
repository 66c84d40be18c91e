"""The AI clients that Pickclip can be installed in. A client's module is imported when that client is first wanted."""

from collections.abc import Iterator, Mapping
from importlib import import_module

from pickclip_installer.clients.client import Client

# Each client's name, and the module here that declares it. A module may declare several, under any variable names.
_MODULES = {
    "claude-desktop": "claude_desktop",
    "claude-code": "claude_code",
    "cursor": "cursor",
    "codex": "codex",
    "vscode": "vscode",
    "copilot": "vscode",
    "gemini": "gemini",
    "windsurf": "windsurf",
    "zed": "zed",
    "cline": "cline",
    "opencode": "opencode",
    "lmstudio": "lmstudio",
    "goose": "goose",
    "antigravity": "usual",
    "copilot-jetbrains": "usual",
    "trae": "usual",
    "kiro": "usual",
    "kilo": "usual",
    "hermes": "hermes",
    "qwen": "usual",
    "pi": "usual",
    "droid": "usual",
    "visual-studio": "usual",
    "junie": "usual",
    "grok": "grok",
    "kimi": "usual",
    "continue": "usual",
    "crush": "usual",
    "auggie": "usual",
    "copilot-xcode": "usual",
    "qoder": "usual",
    "amazon-q": "usual",
    "mastracode": "usual",
    "mcporter": "usual",
    "fx": "usual",
    "openclaw": "openclaw",
    "warp": "warp",
    "amp": "amp",
    "vibe": "vibe",
}


class _Clients(Mapping[str, Client]):
    def __getitem__(self, name: str) -> Client:
        declared = vars(import_module(f"{__name__}.{_MODULES[name]}")).values()
        return next(each for each in declared if isinstance(each, Client) and each.name == name)

    def __contains__(self, name: object) -> bool:
        return name in _MODULES

    def __iter__(self) -> Iterator[str]:
        return iter(_MODULES)

    def __len__(self) -> int:
        return len(_MODULES)


CLIENTS: Mapping[str, Client] = _Clients()

FAMILIES = {"claude": ("claude-desktop", "claude-code")}
"""Names for several clients at once. Installing takes those that are present, or else the first."""
