"""Text as the full-text index takes it."""

import re

from pickclip_core.folding import searchable

_UNSPACED = re.compile("([\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af])")


def indexed(text: str) -> str:
    """Thai, Chinese, Japanese and Korean are indexed by the character, and found as a phrase."""
    return _UNSPACED.sub(r" \1 ", searchable(text).replace("\0", " "))


def all_of(query: str) -> str:
    """An FTS5 query for every word of `query`, in which nothing that was typed is an operator."""
    return " ".join('"' + indexed(word).replace('"', '""') + '"' for word in query.split())
