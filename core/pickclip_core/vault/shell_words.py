"""The words of one copied command, for a POSIX shell or cmd.exe. Nothing is run.

`shlex` knows neither `$'...'`, which browsers write for any text with a quote or a line break, nor cmd's carets.
"""

import re

from pickclip_core.errors import PickclipError

_POSIX = re.compile(
    r"""(?P<gap>(?:\s|\\\r?\n)+(?:\#[^\n]*)?) | '(?P<single>[^']*)' | \$'(?P<ansi>(?:[^'\\]|\\.)*+)'
    | "(?P<double>(?:[^"\\]|\\.)*+)" | \\(?P<escaped>.) | (?P<bare>(?:[^\s'"\\|;&<>()$]|\$(?!'))+)""",
    re.VERBOSE | re.DOTALL,
)
_EXPANSION = re.compile(r"""\\\r?\n|\\([$`"\\])|\$([A-Za-z_]\w*)|\$\{(\w+)\}|(`|\$[({])""")
_ANSI = re.compile(rb"\\(?:x([0-9a-fA-F]{1,2})|([0-3]?[0-7]{1,2})|u([0-9a-fA-F]{1,4})|U(00[01][0-9a-fA-F]{5})|(.))")
_LETTERS = dict(zip(b"abefnrtv\\'\"?", b"\a\b\x1b\f\n\r\t\v\\'\"?", strict=True))
_FOR_CMD = re.compile(r"""\S+\s+(?:--?[\w-]+\s+)*\^"|[^\n']*\s\^\r?\n""")
_CMD_WORD = re.compile(r'(?:"(?:[^"\\]|\\.)*+"|[^\s"&|<>])+|(\S)', re.DOTALL)


def split(command: str) -> list[str]:
    """A shell's `$NAME` becomes the vault's `{{NAME}}`."""
    return _for_cmd(command) if _FOR_CMD.match(command) else _for_posix(command)


def _for_posix(command: str) -> list[str]:
    words: list[str] = []
    position, is_new = 0, True
    while position < len(command):
        if (found := _POSIX.match(command, position)) is None:
            raise _unreadable(command[position])
        position, kind = found.end(), found.lastgroup or ""
        text = found[kind]
        if kind == "gap":
            is_new = is_new or bool(re.sub(r"\\\r?\n", "", text))
            continue
        if kind == "ansi":
            text = _ansi(text)
        elif kind in ("double", "bare"):
            text = _EXPANSION.sub(_expanded, text)
        words.append(text if is_new else words.pop() + text)
        is_new = False
    return words


def _expanded(found: re.Match[str]) -> str:
    if found[4]:
        raise _unreadable(found[4])
    name = found[2] or found[3]
    return f"{{{{{name}}}}}" if name else found[1] or ""


def _ansi(text: str) -> str:
    def unescaped(found: re.Match[bytes]) -> bytes:
        if found[1] or found[2]:
            return bytes([int(found[1], 16) if found[1] else int(found[2], 8)])
        if found[5]:
            return bytes([_LETTERS[found[5][0]]]) if found[5][0] in _LETTERS else found[0]
        return chr(int(found[3] or found[4], 16)).encode(errors="surrogatepass")

    try:
        # Firefox writes an emoji as two surrogates.
        halves = _ANSI.sub(unescaped, text.encode()).decode(errors="surrogatepass")
        return halves.encode("utf-16", errors="surrogatepass").decode("utf-16")
    except ValueError:
        raise PickclipError("The command holds bytes that are not UTF-8 text.") from None


def _for_cmd(command: str) -> list[str]:
    plain = re.sub(r"\^\n?(.)", r"\1", command.replace("\r\n", "\n"), flags=re.DOTALL)
    words = []
    for found in _CMD_WORD.finditer(plain):
        if found[1]:
            raise _unreadable(found[1])
        words.append(re.sub(r'\\(["\\])|"', r"\1", found[0]))
    return words


def _unreadable(mark: str) -> PickclipError:
    if mark in "'\"\\":
        return PickclipError("The command ends inside a quotation.")
    return PickclipError(f"The command has an unquoted {mark!r}, so it is more than one plain command.")
