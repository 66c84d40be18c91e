"""Sorting, reversing, filtering, marking, joining and splitting lines."""

from collections.abc import Iterator

from pickclip_core.actions.recipes.functions import (
    by_number,
    characters_of,
    ending_of,
    folded,
    joined,
    lines_of,
    newline_of,
    numbered,
    rejoin,
    split_lines,
    unique_in_any_case,
)
from pickclip_core.actions.recipes.phrasing import CONVERT, EACH, IN_LINES, INTO, LINES, REMOVE, STRING, TEXT
from pickclip_core.actions.recipes.recipe import Recipe, Shape, Transform, on_lines

_OBJECT = rf"(?: (?:{LINES}|{TEXT}))?"
_SORT = rf"(?:sort|order|arrange){_OBJECT}"
_UP = r"(?:,? (?:in )?(?:ascending|increasing)(?: order)?)?"
_DOWN = r"(?:,? (?:in )?(?:descending|decreasing|reverse)(?: order)?)"
_ALPHABET = r"(?: alphabetically| (?:in )?alphabetical(?: order)?)"
_NUMBER = r"(?: numerically| numbers(?: numerically)?| by (?:number|numeric value)| in numeric(?:al)? order)"
_LENGTH = r"(?: by (?:line |their )?length)"
_NO_CASE = r"(?:,? (?:ignoring case|case[ -]insensitive(?:ly)?))"
_BLANK = "(?:blank|empty)"
_DUPLICATE = "(?:duplicated?|repeated)"
_DEDUPLICATE = (
    rf"(?:{REMOVE} (?:duplicates|{_DUPLICATE} lines){IN_LINES}|(?:de-?duplicate|de-?dupe?){_OBJECT}"
    r"|(?:keep |only keep |keep only )?unique lines(?: only)?)"
)
_IN_ORDER = "(?:,? (?:while )?(?:keeping|preserving) (?:their |original )?order)?"
_SPACE = "(?:white ?space|spaces)"
_IN_EACH = rf"(?:{IN_LINES}| (?:in|from|of) {EACH})"
_JOIN = rf"(?:join|merge|combine|concatenate)(?: {LINES})?(?: together)?"
_ONE_LINE = " (?:into|on|in) (?:one|single) line"
_SPLIT = rf"split(?: (?:{TEXT}|{EACH}))?"
_TO_LINES = "(?: (?:into|onto) (?:separate )?lines)?"


def _sorts() -> Iterator[Recipe]:
    def span(first: str, last: str) -> str:
        return rf",? (?:(?:from )?(?:{first}) to (?:{last})|(?:{first}) first)"

    small, large = "smallest|lowest|low", "largest|biggest|highest|high"
    # The "a" of "a to z" is dropped with the articles before matching.
    a_to_z = rf"{_ALPHABET}?(?:{_UP}|,? (?:from )?(?:a-z|to z)| \(a-z\)){_NO_CASE}?"
    z_to_a = rf"(?:{_ALPHABET}?(?:{_DOWN}|,? (?:from )?(?:z-a|z to)| \(z-a\))|{_DOWN}{_ALPHABET}){_NO_CASE}?"
    orders: tuple[tuple[str, str, Transform], ...] = (
        ("A to Z", a_to_z, lambda lines: sorted(lines, key=lambda line: (folded(line), line))),
        ("Z to A", z_to_a, lambda lines: sorted(lines, key=lambda line: (folded(line), line), reverse=True)),
        ("by number", rf"{_NUMBER}(?:{_UP}|{span(small, large)})", lambda lines: by_number(lines, False)),
        (
            "by number, largest first",
            rf"{_NUMBER}(?:{_DOWN}|{span(large, small)})",
            lambda lines: by_number(lines, True),
        ),
        ("by length", rf"{_LENGTH}{_UP}|{_LENGTH}?{span('shortest', 'longest')}", lambda lines: sorted(lines, key=len)),
        (
            "by length, longest first",
            rf"{_LENGTH}{_DOWN}|{_LENGTH}?{span('longest', 'shortest')}",
            lambda lines: sorted(lines, key=len, reverse=True),
        ),
    )
    for title, order, transform in orders:
        yield on_lines(f"Sort lines {title}", f"{_SORT}(?:{order})", transform, family="sort")
    yield on_lines("Sort lines A to Z", f"alphabeti[sz]e{_OBJECT}", orders[0][2], family="sort")


def _join(title: str, pattern: str, transform: Transform) -> Recipe:
    return Recipe(title, pattern, transform, takes=Shape.LINES, gives=Shape.WHOLE)


RECIPES = (
    *_sorts(),
    on_lines(
        "Reverse the lines",
        r"(?:reverse|flip) (?:(?:order of )?(?:these )?lines|line order|list)",
        lambda lines: lines[::-1],
    ),
    on_lines("Reverse the lines", r"reverse(?: them| (?:their )?order)?", lambda lines: lines[::-1], after=Shape.LINES),
    Recipe(
        "Reverse the characters",
        r"reverse (?:(?:order of )?characters|(?:this )?(?:text|string))",
        lambda text: "".join(characters_of(text.removesuffix(ending_of(text)))[::-1]) + ending_of(text),
        gives=Shape.WHOLE,
    ),
    Recipe(
        "Reverse the words of each line",
        r"reverse (?:(?:order of )?words|word order)(?: (?:in|on|of) (?:each|every) line)?",
        lambda text: rejoin([" ".join(line.split()[::-1]) for line in lines_of(text)], text),
        gives=Shape.WHOLE,
    ),
    on_lines("Remove duplicate lines", _DEDUPLICATE + _IN_ORDER, lambda lines: list(dict.fromkeys(lines))),
    on_lines("Remove duplicate lines, ignoring case", _DEDUPLICATE + _NO_CASE, lambda lines: unique_in_any_case(lines)),
    on_lines(
        "Remove blank lines",
        rf"{REMOVE} {_BLANK} lines{IN_LINES}",
        lambda lines: [line for line in lines if line.strip()],
    ),
    on_lines(
        "Remove blank and duplicate lines",
        rf"{REMOVE} (?:{_BLANK}(?: lines)? and (?:{_DUPLICATE} lines|duplicates)"
        rf"|(?:{_DUPLICATE}(?: lines)?|duplicates) and {_BLANK} lines)",
        lambda lines: [line for line in dict.fromkeys(lines) if line.strip()],
    ),
    on_lines(
        "Number the lines",
        rf"number (?:{LINES}|{EACH})|add line numbers|{CONVERT} {LINES} (?:{INTO} )?numbered list",
        lambda lines: numbered(lines),
    ),
    on_lines(
        "Bullet the lines",
        rf"bullet (?:{LINES}|{EACH})|add (?:bullets?|bullet points?) (?:to|before) {EACH}"
        # Bullet points made from "the text" are a summary.
        rf"|{CONVERT} (?:{LINES}|{EACH}) (?:{INTO} )?(?:bullet(?:ed)? list|bullet points?|bullets?)",
        lambda line: "- " + line if line.strip() else line,
    ),
    on_lines(
        "Trim each line",
        rf"(?:trim|strip) {EACH}|(?:trim|strip) (?:white ?space) (?:from|on|around) {EACH}"
        rf"|(?:trim|{REMOVE}) (?:leading and trailing|surrounding) {_SPACE} (?:from|on|of|in) {EACH}",
        lambda line: line.strip(),
    ),
    on_lines("Trim each line", rf"trim(?: {_SPACE})?", lambda line: line.strip(), after=Shape.LINES),
    on_lines(
        "Trim the end of each line", rf"(?:trim|{REMOVE}) trailing {_SPACE}{_IN_EACH}", lambda line: line.rstrip()
    ),
    on_lines(
        "Trim the start of each line", rf"(?:trim|{REMOVE}) leading {_SPACE}{_IN_EACH}", lambda line: line.lstrip()
    ),
    Recipe("Trim the text", rf"trim {TEXT}", lambda text: text.strip()),
    Recipe(
        "Trim the text and each line",
        rf"trim(?: {_SPACE})?|(?:trim|{REMOVE}) (?:leading and trailing|surrounding) {_SPACE}",
        lambda text: newline_of(text).join([line.strip() for line in lines_of(text)]).strip(),
    ),
    _join(
        "Join the lines",
        rf"{_JOIN}(?:{_ONE_LINE})?,? (?:with|using|by|separated by) (?P<separator>{STRING})",
        lambda text, separator: joined(text, separator),
    ),
    _join(
        "Join the lines",
        rf"join {LINES}(?: together)?|{_JOIN}{_ONE_LINE}|put (?:{TEXT}|{LINES}){_ONE_LINE}",
        lambda text: joined(text, " "),
    ),
    _join(
        "Join the lines with commas",
        rf"(?:{CONVERT}|join) {LINES} {INTO} comma[ -]separated list|{_JOIN} with commas? and spaces?",
        lambda text: joined(text, ", "),
    ),
    Recipe(
        "Split into lines",
        rf"{_SPLIT}{_TO_LINES} (?:on|at|by)(?: each| every)? (?P<delimiter>{STRING}){_TO_LINES}",
        lambda text, delimiter: rejoin(split_lines(text, delimiter), text),
        gives=Shape.LINES,
    ),
    Recipe(
        "One word a line",
        rf"{_SPLIT} (?:into words|(?:on|by) white ?space)|put (?:each|every) word on (?:its own|new|separate) line",
        lambda text: rejoin(text.split(), text),
        gives=Shape.LINES,
    ),
)
