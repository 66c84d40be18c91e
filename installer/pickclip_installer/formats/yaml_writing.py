"""Values as YAML text that means the same in YAML 1.1 and 1.2."""

import re
import sys
from typing import Any

_BARE = re.compile(r"(?!(y|n|yes|no|on|off|true|false|null)\Z)(--)?[a-z_/][\w./-]*", re.ASCII | re.IGNORECASE)


def inline(value: Any) -> str:
    """On one line, and fit to stand inside brackets."""
    import yaml

    if isinstance(value, dict):
        return "{" + ", ".join(f"{inline(key)}: {inline(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(inline, value)) + "]"
    if isinstance(value, str) and _BARE.fullmatch(value):
        return value
    style = '"' if isinstance(value, str) else None
    return yaml.safe_dump(value, default_style=style, allow_unicode=True, width=sys.maxsize).partition("\n")[0]


def takes_lines(value: Any) -> bool:
    return isinstance(value, dict | list) and bool(value)


def block(value: dict[str, Any] | list[Any], indent: int, step: int) -> list[str]:
    """A line for each member or item. Like Goose, it does not indent a list under its key."""
    margin = " " * indent
    if isinstance(value, list):
        return [f"{margin}- {inline(item)}" for item in value]
    lines = []
    for key, item in value.items():
        if takes_lines(item):
            lines += [f"{margin}{inline(key)}:", *block(item, indent + step * isinstance(item, dict), step)]
        else:
            lines.append(f"{margin}{inline(key)}: {inline(item)}")
    return lines
