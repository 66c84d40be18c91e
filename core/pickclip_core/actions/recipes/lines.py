"""Sorting, reversing, filtering, marking, joining and splitting lines."""

from collections.abc import Iterator

from pickclip_core.actions.recipes.phrasing import CONVERT, EACH, IN_LINES, INTO, LINES, REMOVE, STRING, TEXT
from pickclip_core.actions.recipes.recipe import Recipe, Shape, on_lines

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
_JOIN = rf"(?:join|merge|combine|concatenate)(?: {LINES})?(?: together)?"
_ONE_LINE = " (?:into|on|in) (?:one|single) line"
_JOINED = "text = rejoin([{}.join([line for line in lines_of(text) if line.strip()])], text)"
_SPLIT = rf"split(?: (?:{TEXT}|{EACH}))?"
_TO_LINES = "(?: (?:into|onto) (?:separate )?lines)?"


def _sorts() -> Iterator[Recipe]:
    def span(first: str, last: str) -> str:
        return rf",? (?:(?:from )?(?:{first}) to (?:{last})|(?:{first}) first)"

    small, large = "smallest|lowest|low", "largest|biggest|highest|high"
    alphabet = "sorted(lines, key=lambda line: (folded(line), line){})"
    orders = (
        # The "a" of "a to z" goes with the articles.
        ("A to Z", rf"{_ALPHABET}?(?:{_UP}|,? (?:from )?(?:a-z|to z)| \(a-z\)){_NO_CASE}?", alphabet.format("")),
        (
            "Z to A",
            rf"(?:{_ALPHABET}?(?:{_DOWN}|,? (?:from )?(?:z-a|z to)| \(z-a\))|{_DOWN}{_ALPHABET}){_NO_CASE}?",
            alphabet.format(", reverse=True"),
        ),
        ("by number", rf"{_NUMBER}(?:{_UP}|{span(small, large)})", "by_number(lines, False)"),
        ("by number, largest first", rf"{_NUMBER}(?:{_DOWN}|{span(large, small)})", "by_number(lines, True)"),
        ("by length", rf"{_LENGTH}{_UP}|{_LENGTH}?{span('shortest', 'longest')}", "sorted(lines, key=len)"),
        (
            "by length, longest first",
            rf"{_LENGTH}{_DOWN}|{_LENGTH}?{span('longest', 'shortest')}",
            "sorted(lines, key=len, reverse=True)",
        ),
    )
    for title, order, expression in orders:
        yield on_lines(f"Sort lines {title}", f"{_SORT}(?:{order})", expression, family="sort")
    yield on_lines("Sort lines A to Z", f"alphabeti[sz]e{_OBJECT}", alphabet.format(""), family="sort")


def _each(title: str, pattern: str, expression: str, after: Shape | None = None) -> Recipe:
    return on_lines(title, pattern, f"[{expression} for line in lines]", after=after)


RECIPES = (
    *_sorts(),
    on_lines(
        "Reverse the lines", r"(?:reverse|flip) (?:(?:order of )?(?:these )?lines|line order|list)", "lines[::-1]"
    ),
    on_lines("Reverse the lines", r"reverse(?: them| (?:their )?order)?", "lines[::-1]", after=Shape.LINES),
    Recipe(
        "Reverse the characters",
        r"reverse (?:(?:order of )?characters|(?:this )?(?:text|string))",
        'text = "".join(characters_of(text.removesuffix(ending_of(text)))[::-1]) + ending_of(text)',
        gives=Shape.WHOLE,
    ),
    Recipe(
        "Reverse the words of each line",
        r"reverse (?:(?:order of )?words|word order)(?: (?:in|on|of) (?:each|every) line)?",
        'text = rejoin([" ".join(line.split()[::-1]) for line in lines_of(text)], text)',
        gives=Shape.WHOLE,
    ),
    on_lines("Remove duplicate lines", _DEDUPLICATE + _IN_ORDER, "list(dict.fromkeys(lines))"),
    Recipe(
        "Remove duplicate lines, ignoring case",
        _DEDUPLICATE + _NO_CASE,
        "first = {}\nfor line in lines_of(text):\n    first.setdefault(line.casefold(), line)\n"
        "text = rejoin(list(first.values()), text)",
        takes=Shape.LINES,
        gives=Shape.LINES,
    ),
    on_lines("Remove blank lines", rf"{REMOVE} {_BLANK} lines{IN_LINES}", "[line for line in lines if line.strip()]"),
    on_lines(
        "Remove blank and duplicate lines",
        rf"{REMOVE} (?:{_BLANK}(?: lines)? and (?:{_DUPLICATE} lines|duplicates)"
        rf"|(?:{_DUPLICATE}(?: lines)?|duplicates) and {_BLANK} lines)",
        "[line for line in dict.fromkeys(lines) if line.strip()]",
    ),
    on_lines(
        "Number the lines",
        rf"number (?:{LINES}|{EACH})|add line numbers|{CONVERT} {LINES} (?:{INTO} )?numbered list",
        "numbered(lines)",
    ),
    _each(
        "Bullet the lines",
        rf"bullet (?:{LINES}|{EACH})|add (?:bullets?|bullet points?) (?:to|before) {EACH}"
        # Bullet points made from "the text" are a summary.
        rf"|{CONVERT} (?:{LINES}|{EACH}) (?:{INTO} )?(?:bullet(?:ed)? list|bullet points?|bullets?)",
        '"- " + line if line.strip() else line',
    ),
    _each(
        "Trim each line",
        rf"(?:trim|strip) {EACH}|(?:trim|strip) (?:white ?space) (?:from|on|around) {EACH}"
        rf"|(?:trim|{REMOVE}) (?:leading and trailing|surrounding) {_SPACE} (?:from|on|of|in) {EACH}",
        "line.strip()",
    ),
    _each("Trim each line", rf"trim(?: {_SPACE})?", "line.strip()", after=Shape.LINES),
    _each("Trim the end of each line", rf"(?:trim|{REMOVE}) trailing {_SPACE}{IN_LINES}", "line.rstrip()"),
    _each("Trim the start of each line", rf"(?:trim|{REMOVE}) leading {_SPACE}{IN_LINES}", "line.lstrip()"),
    Recipe("Trim the text", rf"trim {TEXT}", "text = text.strip()"),
    Recipe(
        "Trim the text and each line",
        rf"trim(?: {_SPACE})?|(?:trim|{REMOVE}) (?:leading and trailing|surrounding) {_SPACE}",
        "text = newline_of(text).join([line.strip() for line in lines_of(text)]).strip()",
    ),
    Recipe(
        "Join the lines",
        rf"{_JOIN}(?:{_ONE_LINE})?,? (?:with|using|by|separated by) (?P<separator>{STRING})",
        _JOINED.format("separator"),
        takes=Shape.LINES,
        gives=Shape.WHOLE,
    ),
    Recipe(
        "Join the lines",
        rf"join {LINES}(?: together)?|{_JOIN}{_ONE_LINE}|put (?:{TEXT}|{LINES}){_ONE_LINE}",
        _JOINED.format('" "'),
        takes=Shape.LINES,
        gives=Shape.WHOLE,
    ),
    Recipe(
        "Join the lines with commas",
        rf"(?:{CONVERT}|join) {LINES} {INTO} comma[ -]separated list|{_JOIN} with commas? and spaces?",
        _JOINED.format('", "'),
        takes=Shape.LINES,
        gives=Shape.WHOLE,
    ),
    Recipe(
        "Split into lines",
        rf"{_SPLIT}{_TO_LINES} (?:on|at|by)(?: each| every)? (?P<delimiter>{STRING}){_TO_LINES}",
        "parts = [part.strip() for line in lines_of(text) for part in line.split(delimiter)]\n"
        "text = rejoin([part for part in parts if part], text)",
        gives=Shape.LINES,
    ),
    Recipe(
        "One word a line",
        rf"{_SPLIT} (?:into words|(?:on|by) white ?space)|put (?:each|every) word on (?:its own|new|separate) line",
        "text = rejoin(text.split(), text)",
        gives=Shape.LINES,
    ),
)
