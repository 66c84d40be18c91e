"""A curl command as a saved request. What cannot be kept is an error if the request would differ, or else a note."""

import re
from collections.abc import Iterator
from urllib.parse import quote_plus

from pickclip_core.errors import PickclipError
from pickclip_core.vault import shell_words
from pickclip_core.vault.model import Auth, Entry, Request

_START = re.compile(r"\s*(?:\$ )?(?=curl(?:\.exe)?\s)")
_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
_SHORT = {
    "X": "request",
    "H": "header",
    "d": "data",
    "u": "user",
    "b": "cookie",
    "A": "user-agent",
    "e": "referer",
    "G": "get",
    "I": "head",
    "L": "location",
    "g": "globoff",
    "k": "insecure",
    "s": "silent",
    "S": "show-error",
    "v": "verbose",
    "i": "include",
    "f": "fail",
    "o": "output",
    "O": "remote-name",
    "m": "max-time",
    "w": "write-out",
    "N": "no-buffer",
    "F": "form",
    "T": "upload-file",
    "x": "proxy",
    "#": "progress-bar",
}
_HEADERS = {"cookie": "Cookie", "user-agent": "User-Agent", "referer": "Referer"}
_DATA = {"data", "data-raw", "data-binary", "data-ascii", "data-urlencode", "json"}
_NOTED_VALUES = {"output", "max-time", "connect-timeout", "write-out", "retry", "max-redirs"}
_NOTED_FLAGS = {"insecure", "silent", "show-error", "verbose", "include", "fail", "fail-with-body", "remote-name"}
_NOTED_FLAGS |= {"no-buffer", "progress-bar", "http1.0", "http2", "http3"}
_VALUES = {"request", "header", "user", "url", "oauth2-bearer", *_HEADERS, *_DATA, *_NOTED_VALUES}
_FLAGS = {"get", "head", "globoff", "location", "compressed", "basic", "http1.1", *_NOTED_FLAGS}


def is_command(text: str) -> bool:
    return bool(_START.match(text)) and bool(re.search(r"://|\s-|\A\W*curl\S*\s+\S+\s*\Z", text))


def parse(text: str) -> tuple[Request, list[str]]:
    """The request, and notes for the person."""
    if (start := _START.match(text)) is None:
        raise PickclipError("That is not a curl command.")
    options = list(_options(iter(shell_words.split(text[start.end() :].strip())[1:])))
    given = dict(options)
    url = _url([value for name, value in options if name == "url"], globs="globoff" not in given)
    headers = [_header(name, value) for name, value in options if name == "header" or name in _HEADERS]
    data = [_data(name, value) for name, value in options if name in _DATA]
    body = ("" if "json" in given else "&").join(data) if data else None
    if "get" in given and body is not None:
        url, body = f"{url}{'&' if '?' in url else '?'}{body}", None
    method = given.get("request", "HEAD" if "head" in given else "GET" if body is None else "POST")
    if method not in _METHODS:
        raise PickclipError(f"The method {method!r} cannot be saved.")

    present = {each.key.lower(): each.value for each in headers}
    implied = {"Content-Type": "application/x-www-form-urlencoded"} if body is not None else {}
    if "json" in given:
        implied = dict.fromkeys(("Content-Type", "Accept"), "application/json")
    headers += [Entry(key=key, value=value) for key, value in implied.items() if key.lower() not in present]
    media = present.get("content-type", implied.get("Content-Type", "")).lower()
    kind = "json" if "json" in media else "form-urlencoded" if "x-www-form-urlencoded" in media else "text"

    notes = [f"--{name} is not kept." for name in given if name in _NOTED_FLAGS | _NOTED_VALUES]
    notes += [f"The header {each.key} is saved switched off." for each in headers if not each.enabled]
    body_type = "none" if body is None else kind
    fields = {"method": method, "url": url, "headers": headers, "body_type": body_type, "body": body}
    return Request.model_validate({**fields, "auth": _auth(given)}), notes


def _options(words: Iterator[str]) -> Iterator[tuple[str, str]]:
    for word in words:
        if not word.startswith("-") or word == "-":
            yield "url", word
            continue
        letters = "" if word.startswith("--") else word[1:]
        for index, name in enumerate([_SHORT.get(each, each) for each in letters] or [word[2:]]):
            spelled = f"-{name}" if len(name) == 1 else f"--{name}"
            if name in _FLAGS:
                yield name, ""
            elif name not in _VALUES:
                raise PickclipError(f"curl's option {spelled} cannot be kept in a saved request.")
            elif (value := letters[index + 1 :] or next(words, None)) is None:
                raise PickclipError(f"curl's option {spelled} lacks its value.")
            else:
                yield name, value
                break


def _url(urls: list[str], *, globs: bool) -> str:
    if len(urls) != 1:
        raise PickclipError(f"A saved request has one URL, and the command has {len(urls)}.")
    url = re.sub(r"\\([\[\]{}])", r"\1", urls[0]) if globs else urls[0]
    return url if "://" in url or url.startswith("{{") else f"http://{url}"


def _header(option: str, text: str) -> Entry:
    if (option == "header" and text.startswith("@")) or (option == "cookie" and text and "=" not in text):
        raise _from_file(option)
    if option in _HEADERS:
        return Entry(key=_HEADERS[option], value=text)
    key, colon, value = text.partition(":")
    if not key or not (colon or text.endswith(";")):
        raise PickclipError("A header in the command is not `Name: value`.")
    # To curl, `Name;` is an empty header and `Name:` is none.
    return Entry(key=key.strip().removesuffix(";"), value=value.strip(), enabled=bool(value.strip()) or not colon)


def _data(option: str, text: str) -> str:
    if option == "data-urlencode":
        name, equals, value = text.partition("=")
        if not equals and "@" in text:
            raise _from_file(option)
        pieces = re.split(r"(\{\{\w+\}\})", value if equals else text)
        encoded = "".join(piece if index % 2 else quote_plus(piece) for index, piece in enumerate(pieces))
        return f"{name}={encoded}" if equals and name else encoded
    if option != "data-raw" and text.startswith("@"):
        raise _from_file(option)
    return text


def _auth(given: dict[str, str]) -> Auth:
    if "oauth2-bearer" in given:
        return Auth(type="bearer", token=given["oauth2-bearer"])
    if "user" in given:
        username, _, password = given["user"].partition(":")
        return Auth(type="basic", username=username, password=password)
    return Auth()


def _from_file(option: str) -> PickclipError:
    return PickclipError(f"curl's option --{option} names a file there, which a saved request cannot read.")
