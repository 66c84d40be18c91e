"""Which of a copy's formats to ask its app for, and the content they make, on every desktop.

Apps render a format when asked. A spreadsheet asked for a picture of its cells can freeze for half a minute,
so nothing is asked for that would not be kept.
"""

import contextlib
import json
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace

from pickclip_core.clipboard import file_lists, images, origins
from pickclip_core.clipboard.backend import MAX_IMAGE_BYTES, MAX_TEXT_BYTES, Offer, UnreadableCopyError
from pickclip_core.clipboard.content import Content, Files, Image, Text
from pickclip_core.clipboard.markers import is_concealed

MAX_BITMAP_BYTES = 8 * MAX_IMAGE_BYTES
"""For an image that may not be compressed yet."""

_INVISIBLE = dict.fromkeys(map(ord, "\0\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\ufffc"))
"""U+FFFC holds the place of a picture in a text."""
_ADDRESS = re.compile(
    r"(?:[a-z][a-z0-9+.-]*://|data:image/|blob:|cid:)\S+"
    r"|(?:(?:https?|file):/|~?/|[a-z]:\\|\\\\).+\.(?:png|jpe?g|gif|webp|avif|heic|svg|tiff?|bmp)",
    re.IGNORECASE,
)

Fetch = Callable[[str, int], bytes | None]
"""A format's bytes, or None if the app declines. Raises `too_large` beyond the given number of bytes."""


@dataclass(frozen=True)
class Formats:
    """A desktop's names for what we keep, best first."""

    text: Mapping[str, str]
    """Each name with its codec."""
    html: tuple[str, ...]
    rtf: tuple[str, ...]
    png: tuple[str, ...]
    other_images: tuple[str, ...]
    files: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.text, *self.html, *self.rtf, *self.png, *self.other_images, *self.files, *origins.FORMATS)


LINUX = Formats(
    text={"UTF8_STRING": "utf-8", "text/plain;charset=utf-8": "utf-8", "STRING": "latin-1", "text/plain": "utf-8"},
    html=("text/html",),
    rtf=("text/rtf", "application/rtf"),
    png=("image/png",),
    other_images=("image/tiff", "image/webp", "image/jpeg", "image/gif", "image/bmp"),
    files=(file_lists.URI_LIST, file_lists.GNOME, file_lists.MATE),
)
MACOS = Formats(
    text={"public.utf8-plain-text": "utf-8"},
    html=("public.html",),
    rtf=("public.rtf",),
    png=("public.png",),
    other_images=("public.tiff", "public.jpeg", "com.compuserve.gif", "public.heic"),
    files=(file_lists.MACOS,),
)


def too_large(limit: int) -> UnreadableCopyError:
    return UnreadableCopyError(f"The copy is larger than {limit / (1 << 20):g} MiB.", "Copy a smaller part.")


def replaced() -> UnreadableCopyError:
    return UnreadableCopyError("The clipboard changed while it was being read.", "Try again.")


def make_offer(formats: Formats, offered: Collection[str], fetch: Fetch, source_app: str | None) -> Offer:
    """The offer for a copy in the `offered` formats. A concealed one reads None, whoever asks."""
    if is_concealed(offered):
        return Offer(lambda: None, source_app, concealed=True)

    def address(names: Collection[str], limit: int) -> str | None:
        with contextlib.suppress(UnreadableCopyError):
            for name in names:
                if name in offered and (data := fetch(name, limit)):
                    return origins.address_in(name, data)
        return None

    page = address(origins.CHROMIUM, origins.MAX_BYTES)
    spellings = {_usual_spelling(name): name for name in sorted(offered)}
    formats = replace(formats, text={**formats.text, **_other_charsets(spellings)})
    return Offer(
        lambda: read_content(formats, spellings, lambda name, limit: fetch(spellings[name], limit)),
        origins.extension_at(page or "") or source_app,
        read_source_url=lambda: page or address((origins.FIREFOX, origins.SAFARI), MAX_TEXT_BYTES),
    )


def _usual_spelling(name: str) -> str:
    """A MIME type is the same in any case, with any spacing, and with its charset in quotes."""
    found = re.fullmatch(r"text/(plain|html)(;charset=utf-?8)?;?", re.sub(r'[\s"]', "", name.lower()))
    if not found:
        return name
    return "text/plain;charset=utf-8" if found[1] == "plain" and found[2] else f"text/{found[1]}"


def _other_charsets(names: Collection[str]) -> dict[str, str]:
    """Those of plain text in a charset that Python knows, each with its codec."""
    known = {}
    for name in names:
        if found := re.fullmatch(r'text/plain\s*;\s*charset="?([\w-]+)"?;?', name, re.IGNORECASE):
            with contextlib.suppress(LookupError, UnicodeError):
                b" ".decode(found[1], "replace")
                known[name] = found[1]
    return known


def read_content(formats: Formats, offered: Collection[str], fetch: Fetch) -> Content | None:
    """Files; else plain text with one rich format, unless it stands for an image; else an image; else rich text."""

    def first(names: Collection[str], limit: int) -> bytes | None:
        return next((data for name in names if name in offered and (data := fetch(name, limit))), None)

    def with_rich_format(text: str) -> Text:
        if any(name in offered for name in formats.html):
            html = first(formats.html, MAX_TEXT_BYTES)
            # Firefox has sent its HTML as UTF-16.
            return Text(text, html=html.decode(json.detect_encoding(html), "replace") if html else None)
        return Text(text, rtf=first(formats.rtf, MAX_TEXT_BYTES))

    def image() -> Image | None:
        data = first(formats.png, MAX_IMAGE_BYTES) or first(formats.other_images, MAX_BITMAP_BYTES)
        return images.load(data) if data else None

    def files() -> Files | None:
        name = next((name for name in formats.files if name in offered), None)
        return file_lists.read(name, first([name], MAX_TEXT_BYTES) or b"") if name else None

    has_image = any(name in offered for name in (*formats.png, *formats.other_images))
    # Browsers and screenshot tools offer a temporary file beside their image.
    files_come_first = not has_image or _has_file_icon(formats, offered)
    if files_come_first and (listed := files()):
        return listed
    for name, codec in formats.text.items():
        if data := first([name], MAX_TEXT_BYTES):
            copied = Text(data.decode(codec, "replace"))
            with contextlib.suppress(UnreadableCopyError):
                copied = with_rich_format(copied.text)
                if has_image and _stands_for_image(copied):
                    return image() or copied
            return copied
    if picture := image():
        return picture
    if not files_come_first and (listed := files()):
        return listed
    rich = with_rich_format("")
    text = text_of(rich)
    return Text(text, rich.html, rich.rtf) if text.strip() else None


def _has_file_icon(formats: Formats, offered: Collection[str]) -> bool:
    """Finder offers a file's name as text and its icon as an image. A screenshot tool offers a PNG and no text."""
    is_screenshot = any(name in offered for name in formats.png) and not any(name in offered for name in formats.text)
    return file_lists.MACOS in offered and not is_screenshot


def _stands_for_image(copied: Text) -> bool:
    """Whether the text beside an image is only a blank, the image's address, or the caption of a lone `<img>`.

    Cells and passages come with a picture of themselves. Their rich format tells them apart: it has a table, or words.
    """
    html = (copied.html or "").lower()
    if "<table" in html or "<td" in html or rb"\trowd" in (copied.rtf or b""):
        return False
    text = copied.text.translate(_INVISIBLE).strip()
    is_stub = not text or _ADDRESS.fullmatch(text) or ("<img" in html and "\n" not in text)
    return bool(is_stub) and not text_of(copied).translate(_INVISIBLE).strip()


def encode(formats: Formats, content: Content) -> dict[str, bytes]:
    """The content in every format that can hold it without loss."""
    if isinstance(content, Image):
        own = [name for name in formats.other_images if re.split("[/._]", name)[-1].upper() == content.format]
        return dict.fromkeys(formats.png, images.convert(content)) | dict.fromkeys(own, content.data)
    text = _without_lone_surrogates(content.text)
    encoded: dict[str, bytes] = {}
    for name, codec in formats.text.items():
        with contextlib.suppress(UnicodeEncodeError):
            encoded[name] = text.encode(codec)
    if isinstance(content, Files):
        encoded |= {name: data for name in formats.files if (data := file_lists.write(name, content))}
    if content.html:
        encoded |= dict.fromkeys(formats.html, _without_lone_surrogates(content.html).encode())
    if content.rtf:
        encoded |= dict.fromkeys(formats.rtf, content.rtf)
    return encoded


def text_of(rich: Text) -> str:
    """The text of the HTML, else of the RTF."""
    try:
        if rich.html:
            from inscriptis import get_text
            from inscriptis.css_profiles import CSS_PROFILES
            from inscriptis.model.config import ParserConfig
            from inscriptis.model.html_element import HtmlElement

            # The default profile indents each <div> and puts spaces around each <span>, even inside a word.
            # In either, an inline tag folds the white space of the <pre> round it, unless it is told to inherit.
            inline = ("code", "samp", "kbd", "span", "a", "b", "strong", "i", "em", "font")
            inheriting = dict.fromkeys(inline, HtmlElement(whitespace=None))
            config = ParserConfig(css=CSS_PROFILES["strict"] | inheriting)
            return _without_lone_surrogates(get_text(rich.html, config).strip("\n"))
        if rich.rtf:
            from striprtf.striprtf import rtf_to_text

            return _without_lone_surrogates(rtf_to_text(rich.rtf.decode("latin-1"), errors="replace"))  # type: ignore[no-untyped-call]
    except Exception as error:  # neither parser has an error type of its own
        raise UnreadableCopyError("The copy's formatted text is damaged.", "Copy it as plain text.") from error
    return ""


def _without_lone_surrogates(text: str) -> str:
    """RTF spells an emoji as two surrogates: join the pairs, and replace any that is left."""
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
