"""The form in which text is searched and names are compared."""

import re
import unicodedata


def fold(text: str) -> str:
    """Case-folded and NFC, so that `STRASSE` meets `Straße` and both spellings of `é` meet."""
    folded = unicodedata.normalize("NFD", text).casefold()
    # Turkish İ folds to an i with a second dot, which nobody types.
    return unicodedata.normalize("NFC", folded.replace("i\u0307", "i"))


def searchable(text: str) -> str:
    """Folded, and without the accents of Latin, Greek and Cyrillic letters. Other scripts' marks tell words apart."""
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", fold(text))))
