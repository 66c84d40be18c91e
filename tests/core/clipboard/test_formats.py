"""Which of a copy's formats makes the clip."""

import contextlib
import sys

import pytest

from pickclip_core.clipboard.content import Text
from pickclip_core.clipboard.formats import LINUX, make_offer
from tests.support.desktops import WaylandDriver, X11Driver, picture

URL = "https://pics.example/b.png"


def read(text, rich, png):
    offered, asked = {"UTF8_STRING": text.encode(), "image/png": png}, []
    if rich:
        offered["text/rtf" if rich.startswith("{") else "text/html"] = rich.encode()
    return make_offer(LINUX, offered, lambda name, _: asked.append(name) or offered[name], None).read(), asked


@pytest.mark.parametrize(
    ("text", "rich"),
    [
        (URL, f'<img src="{URL}">'),
        (URL + "?w=2\r\n", None),
        ("\n", None),
        (" \u00a0\t", None),
        ("\ufffc\n", r"{\rtf1 \u-4?}"),
        ("\u200b", '<meta charset="utf-8"><p><IMG src="a"></p>'),
        ("data:image/png;base64,AAAA", None),
        ("blob:https://chat.example/1f2e", None),
        ("file:///home/a/My Photo.JPG", None),
        (r"C:\Users\a\shot 1.png", None),
        ("A red kite", f'<a href="/kites"><img alt="A red kite" src="{URL}"></a>'),
    ],
)
def test_an_image_beats_a_stub_of_text(text, rich):
    assert read(text, rich, picture())[0].data == picture()


@pytest.mark.parametrize(
    ("text", "rich"),
    [
        ("1\t2\n3\t4\n", None),
        ("42", None),
        ("photo.png", None),
        (f"{URL}\n{URL}", None),
        (f"{URL}\n", f"<TABLE><tr><td>{URL}</td></tr></TABLE>"),
        ("\t\n", "<table><tr><td></td><td></td></tr></table>"),
        ("\t\n", r"{\rtf1\trowd\cell\cell\row}"),
        (URL, f'<a href="{URL}">{URL}</a>'),
        ("Look \ufffc", 'Look <img src="a">'),
    ],
)
def test_cells_and_words_stay_text_and_their_picture_is_not_asked_for(text, rich):
    content, asked = read(text, rich, picture())
    assert (content.text, "image/png" in asked) == (text, False)


@pytest.mark.parametrize("png", [None, b"damaged"])
def test_the_address_is_kept_if_the_image_cannot_be_had(png):
    assert read(URL, None, png)[0] == Text(URL)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no MIME types")
@pytest.mark.parametrize("driver", [X11Driver, WaylandDriver])
def test_text_is_known_in_any_spelling_and_charset_and_utf8_comes_first(monkeypatch, driver):
    with contextlib.ExitStack() as stack:
        desktop = driver(monkeypatch, stack)
        backend = desktop.open()
        for name in ("text/plain;charset=UTF-8", 'Text/Plain; Charset="utf8"'):
            desktop.server.copy_many({"STRING": b"caf\xe9 ?", name: "café 茶".encode()})
            assert backend.next_offer(5).read() == Text("café 茶")
        desktop.server.copy_many({"STRING": b"caf\xe9"})
        assert backend.next_offer(5).read() == Text("café")
        for charset in ("ISO-8859-1", "utf-16"):
            unknown = {"text/plain;charset=base64": b"?", "text/plain;charset=klingon": b"?"}
            desktop.server.copy_many(unknown | {f"text/plain;charset={charset}": "café".encode(charset)})
            assert backend.next_offer(5).read() == Text("café")
        desktop.server.copy_many({"UTF8_STRING": b"tea", "text/html;charset=UTF-8": b"<b>tea</b>"})
        assert backend.next_offer(5).read() == Text("tea", "<b>tea</b>")
