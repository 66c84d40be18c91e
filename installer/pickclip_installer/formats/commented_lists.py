"""Gives a JSON or TOML list other items, and keeps the comments between its brackets."""

import re
from collections import defaultdict
from collections.abc import Callable
from typing import Any


def relisted(source: str, syntax: str, old: Any, new: Any, render: Callable[[Any], str]) -> str | None:
    """`source`, which spells `old`, with the items of `new`, one a line. None unless there are comments to keep.

    `syntax` matches a string, or a comment as its first group.
    """
    if not (isinstance(old, list) and isinstance(new, list)):
        return None
    above, beside = _comments(source, syntax)
    if not (above or beside):
        return None
    import difflib

    words = list(map(render, new))
    rows = [["[", *beside[-1]]]
    for _, start, end, first, last in difflib.SequenceMatcher(None, list(map(render, old)), words).get_opcodes():
        for step in range(max(end - start, last - first)):
            was, now = start + step, first + step
            item = [words[now] + "," * (now < len(words) - 1)] if now < last else []
            rows += [*([comment] for comment in above[was]), item + beside[was]] if was < end else [item]
    rows += [[comment] for comment in above[len(old)]]

    margins = re.findall(r"(\r\n?|\n)([ \t]*)(?=\S)", source)
    (newline, inner), (_, outer) = (margins[0], margins[-1]) if margins else (("", " "), ("", ""))
    return (newline + inner).join(" ".join(row) for row in rows if row) + f"{newline}{outer}]"


def _comments(source: str, syntax: str) -> tuple[dict[int, list[str]], dict[int, list[str]]]:
    """Those on lines above each item, and those beside it, by its index. -1 is the opening bracket."""
    above: dict[int, list[str]] = defaultdict(list)
    beside: dict[int, list[str]] = defaultdict(list)
    index, depth, awaits_item, on_its_line = -1, 0, True, True
    for token in re.finditer(rf"{syntax}|[^ \t]", source[1:-1]):
        if token[1]:
            (beside[index] if on_its_line else above[index + 1]).append(token[1])
        elif token[0] in "\r\n":
            on_its_line = False
        elif token[0] == "," and not depth:
            awaits_item = True
        else:
            depth += (token[0] in "[{") - (token[0] in "]}")
            if awaits_item:
                index, awaits_item, on_its_line = index + 1, False, True
    return above, beside
