import itertools
import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pickclip_core import folding

MARKS = "\u0301\u0316\u0307\u0344\u0345\u034f\u05b0\u0f73\u0f81\u0f72\u0dd9\u0dcf\u2260\U0001d15e😀"


@given(st.lists(st.text("aiİßᾷ한é ", max_size=3) | st.text(MARKS, min_size=30, max_size=70), max_size=4).map("".join))
def test_normalizing_gives_what_the_standard_library_gives(text):
    for form in ("NFC", "NFD"):
        assert folding.normalize(form, text) == unicodedata.normalize(form, text)


@pytest.mark.parametrize("unit", ["\u0301\u0316", "\u0f73\u0f81", "\u0344\u0316", "\u05b1\u034f\u05b0\u034f"])
def test_a_long_run_of_marks_reaches_the_insertion_sort_in_order(unit, monkeypatch):
    real, disorder = unicodedata.normalize, []

    def counting(form, text):
        classes = [unicodedata.combining(part) for each in text for part in real("NFD", each)]
        disorder.append(sum(first > second > 0 for first, second in itertools.pairwise(classes)))
        return real(form, text)

    monkeypatch.setattr(unicodedata, "normalize", counting)
    folding.searchable("a" + unit * 500)
    assert max(disorder) <= 1


@pytest.mark.parametrize(
    "unit", ["é", "e\u0301", "İ", "I\u0307", "\u1112\u1161\u11ab", "漢\u0316\u0301", "=\u0338", "ß"]
)
def test_a_long_text_folds_as_its_words_do(unit):
    for fold in (folding.fold, folding.searchable):
        for start in ("", "a", "aa"):
            assert fold(start + unit * 9000) == start + fold(unit) * 9000


def test_every_character_that_can_lengthen_a_run_of_marks_is_looked_for():
    characters = map(chr, range(sys.maxunicode + 1))
    marks = "".join(each for each in characters if unicodedata.combining(unicodedata.normalize("NFD", each)[0]))
    assert folding._MAYBE_MANY_MARKS.fullmatch(marks)
