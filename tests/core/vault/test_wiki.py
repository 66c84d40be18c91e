import pytest

from pickclip_core.vault import wiki
from pickclip_core.vault.model import MAX_CONTENT_BYTES


@pytest.mark.parametrize(
    ("markdown", "found"),
    [
        ("[[A]] [[ B / C |see]] [[A]]", [("A", "A"), ("B / C", "see")]),
        (r"[[note:7|a \| b \] c]]", [("note:7", "a | b ] c")]),
        ("[[A|list[0] first]] [[[B]]]", [("A", "list[0] first"), ("B", "B")]),
        ("[[]] [[A\nB]] [[open", []),
        ("`[[A]]` ``[[B]]`` `` ` [[C]] `` [[D]]", [("D", "D")]),
        ("a stray ` before [[A]]\nand ` after", [("A", "A")]),
        ("```sh\n[[ -f x ]]\n```\n[[A]]", [("A", "A")]),
        ("````\r\n```\r\n[[A]]\r\n````\r\n[[B]]", [("B", "B")]),
        ("~~~\n[[A]]\n```\n[[B]]", []),
    ],
)
def test_links_are_found_once_each_and_never_in_code(markdown, found):
    assert [(link.target, link.label) for link in wiki.find(markdown)] == found


def test_rewriting_changes_links_alone():
    rewritten = wiki.rewrite("[[A|x \\| y]]\r\n`[[A]]` [[A]]", lambda link: wiki.to("B", link.alias))
    assert rewritten == "[[B|x \\| y]]\r\n`[[A]]` [[B]]"


@pytest.mark.timeout(20)  # a quadratic scan of this much text takes many minutes
@pytest.mark.parametrize(
    "unit",
    ["[", "[[a", "[[a|", "[[a|]", "[[a|\\", "[[\\", "\\", "`", "` ", "`` ` ", "```\n", "```a`\n", "~", " ", "\n"],
)
@pytest.mark.parametrize("start", ["", "x [[a|", "~~~~\n"])
def test_the_largest_note_of_unfinished_markup_is_read_in_one_pass(start, unit):
    text = start + unit * (MAX_CONTENT_BYTES // len(unit))
    assert wiki.rewrite(text, lambda link: wiki.to("changed", None)) == text
