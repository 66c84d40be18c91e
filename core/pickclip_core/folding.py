"""The form in which text is searched and names are compared."""

import itertools
import re
import unicodedata
from typing import Literal

_MAYBE_MANY_MARKS = re.compile(r"[^\w\x00-\u02ff]{32,}")
"""No combining mark is a word character, nor is any character that decomposes to marks alone."""


def fold(text: str) -> str:
    """Case-folded and NFC, so that `STRASSE` meets `Straße` and both spellings of `é` meet."""
    folded = normalize("NFD", text).casefold()
    # Turkish İ folds to an i with a second dot, which nobody types.
    return normalize("NFC", folded.replace("i\u0307", "i"))


def searchable(text: str) -> str:
    """Folded, and without the accents of Latin, Greek and Cyrillic letters. Other scripts' marks tell words apart."""
    if text.isascii():
        return text.lower()
    return normalize("NFC", re.sub("[\u0300-\u036f]", "", normalize("NFD", fold(text))))


def normalize(form: Literal["NFC", "NFD"], text: str) -> str:
    """As `unicodedata.normalize`, whose insertion sort is quadratic in a run of marks unless they come in order."""
    if not text.isascii() and not unicodedata.is_normalized("NFD", text):
        text = _MAYBE_MANY_MARKS.sub(_in_canonical_order, text)
    return unicodedata.normalize(form, text)


def _in_canonical_order(run: re.Match[str]) -> str:
    if unicodedata.is_normalized("NFD", run[0]):
        return run[0]
    decomposed = run[0].translate({ord(each): unicodedata.normalize("NFD", each) for each in set(run[0])})
    groups = itertools.groupby(decomposed, lambda each: unicodedata.combining(each) > 0)
    return "".join("".join(sorted(group, key=unicodedata.combining)) for _, group in groups)
