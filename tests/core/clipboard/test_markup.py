import pytest

from pickclip_core.clipboard import markup
from pickclip_core.clipboard.content import Text
from pickclip_core.errors import PickclipError

TABLE = "| Item | Cost |\n| --- | --- |\n| Tea | 3 |"
ROWS = "<tr><td>Item</td><td>Cost</td></tr><tr><td>Tea</td><td>3</td></tr>"
COPIES = {
    "sheets": (
        '<google-sheets-html-origin><style type="text/css"><!--td {border: 1px solid #ccc;}--></style>'
        f'<table dir="ltr"><colgroup><col width="100"/><col width="100"/></colgroup><tbody>{ROWS}</tbody></table>',
        TABLE,
    ),
    "excel fragment": (f"<!--StartFragment-->\r\n <col width=64 span=2>\r\n {ROWS}<!--EndFragment-->", TABLE),
    "whole page": (f"<!DOCTYPE html><html><head><title>Book</title></head><body><table>{ROWS}</table>", TABLE),
    "open cells": ("<table><thead><tr><th>Item<th>Cost<tbody><tr><td><p>Tea</p><td>3</table>", TABLE),
    "merged cells": (
        "<table><tr><td colspan=2>a<td>b|c<tr><td rowspan=2>d<td>e<br>f<td>&nbsp;<tr><td>g<td>h</table>",
        "| a |  | b\\|c |\n| --- | --- | --- |\n| d | e<br>f |  |\n|  | g | h |",
    ),
    "layout": (f"<table><tr><td>Bill</td></tr><tr><td><table>{ROWS}</table></table>", f"Bill\n\n{TABLE}"),
    "link": (
        '<span style="font-weight: 400">See<span>\xa0</span></span>'
        '<a href="https://a.example/b c?d=1&amp;e">my_page</a>',
        "See [my_page](https://a.example/b%20c?d=1&e)",
    ),
    "docs": (
        '<b style="font-weight:normal;" id="docs-internal-guid-1"><h2>Plan</h2><p><span style="font-weight:700;">'
        "Now</span><span> or never</span></p></b>",
        "## Plan\n\n**Now** or never",
    ),
    "code": ('<pre><code class="language-py">a_b *= 2\n  c</code></pre>', "```py\na_b *= 2\n  c\n```"),
    "editor": ('<div style="color: red;white-space: pre;"><div><span>plain</span></div></div>', "```\nplain\n```"),
    "images": (
        '<img alt="a" src="data:image/png;base64,AA"> <img alt="b" src="https://a.example/b">',
        "a ![b](https://a.example/b)",
    ),
    "no markup": (None, "plain"),
}


@pytest.mark.parametrize(("html", "markdown"), COPIES.values(), ids=COPIES)
def test_a_rich_copy_reads_as_markdown(html, markdown):
    assert markup.read_as("markdown", Text("plain", html)) == markdown


def test_markdown_becomes_rich_text_and_comes_back():
    source = f"# Café\n\n**Bold** and [a link](https://a.example/)\n\n- one\n- two\n\n{TABLE}"
    copy = markup.written_in("markdown", source)
    assert copy.html.startswith('<meta charset="utf-8"><h1>Café</h1>')
    assert "Bold and a link" in copy.text
    assert markup.read_as("markdown", copy) == source


def test_code_keeps_its_lines_in_the_plain_text():
    assert markup.written_in("markdown", "```\nif a:\n    b\n```").text == "if a:\n    b"


def test_angle_brackets_stay_text():
    assert markup.written_in("markdown", "a List<String> b").text == "a List<String> b"
    assert markup.written_in("markdown", "Dear <first name>,\n\n<Your Name>").text.split() == (
        ["Dear", "<first", "name>,", "<Your", "Name>"]
    )
    assert markup.read_as("html", Text("a <b>")) == "<pre>a &lt;b&gt;</pre>"


@pytest.mark.parametrize("format", ["markdown", "html"])
@pytest.mark.parametrize(
    "active",
    [
        "<script>bad()</script>",
        '<p onclick="bad()">a</p><q cite="javascript:bad()">b</q>',
        '<a href=" javascript:bad()">a</a> <a href="da\tta:text/html,bad">b</a>',
        '<img src="https://bad.example/a.png" srcset="//bad.example/b 2x"><img src="//bad.example/c">',
        '<p style="background: url(https://bad.example/)">a</p><style>@import "bad";</style>',
        '<iframe src="https://bad.example/"></iframe><link rel="stylesheet" href="bad">',
        '<table background="https://bad.example/"><tr><td>a</table><form action="bad"></form>',
    ],
)
def test_nothing_runs_or_loads(format, active):
    copy = markup.written_in(format, f"<p>kept</p>{active}")
    assert "kept" in copy.html
    assert "bad" not in copy.html + copy.text


def test_what_cannot_be_converted_is_explained():
    with pytest.raises(PickclipError, match="shows no text"):
        markup.written_in("html", "<script>a</script>")
    with pytest.raises(PickclipError, match="too much"):
        markup.written_in("markdown", "a" * (markup.MAX_CHARACTERS + 1))
    with pytest.raises(PickclipError, match="too deeply"):
        markup.read_as("markdown", Text("a", "<div>" * 2000 + "a"))
