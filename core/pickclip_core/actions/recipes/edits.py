"""Replacing, prefixing, suffixing and wrapping."""

from collections.abc import Iterator

from pickclip_core.actions.recipes.phrasing import EACH, IN_TEXT, LINES, PLURAL, QUOTED, REMOVE, STRING, TEXT
from pickclip_core.actions.recipes.recipe import Recipe, Shape, on_lines

# Bare words are left to a model: "replace names with initials" is not about the word "names".
_OLD = rf"(?:(?:every |each )?(?:occurrences?|instances?) of |every |each )?(?P<old>{QUOTED}|{PLURAL}|[-*>#/|_+=~@$%])"
_NOT_INDENTS = r"(?!tabs \w+ spaces|spaces \w+ tabs)"  # how many spaces make a tab is not said
_NEW = f"(?P<new>{STRING})"
_BEFORE = f"(?P<before>{STRING})"
_AFTER = f"(?P<after>{STRING})"
_ADD = "(?:add|put|insert)"
_WRAP = "(?:wrap|surround|enclose|put)"
_IN = "(?:in|with|inside|between)"
_START = "(?:to|at) (?:start|beginning|front)"
_END = "(?:to|at) end"
_REPLACE = r"""if old == "\n":
    text = new.join(lines_of(text)) + ending_of(text)
else:
    text = text.replace(old, new.replace("\n", newline_of(text)))"""
_PAIRS = (
    ("(?:double )?(?:quotes|quotation marks)", '"', '"'),
    ("single quotes", "'", "'"),
    ("backticks", "`", "`"),
    ("parentheses|parens", "(", ")"),
    ("square brackets", "[", "]"),
    ("(?:curly )?braces|curly brackets", "{", "}"),
)


def _around(title: str, patterns: tuple[str, ...], expression: str) -> Iterator[Recipe]:
    """Each pattern twice: its <it>, <of> and <to> stand for each line, then for the whole text."""
    for pattern in patterns:
        yield on_lines(
            f"{title} each line",
            pattern.replace("<of>", f" of {EACH}").replace("<to>", f" to {EACH}").replace("<it>", f" {EACH}"),
            f"[{expression.format('line')} if line.strip() else line for line in lines]",
        )
        whole = pattern.replace("<of>", f"(?: of {TEXT})?").replace("<to>", f"(?: to {TEXT})?")
        yield Recipe(
            f"{title} the text",
            whole.replace("<it>", f"(?: {TEXT})?"),
            f"ending = ending_of(text)\ntext = {expression.format('text.removesuffix(ending)')} + ending",
            takes=Shape.WHOLE,
            gives=Shape.WHOLE,
        )


def _pairs() -> Iterator[Recipe]:
    for name, *marks in _PAIRS:
        before, after = (repr(mark).replace("{", "{{").replace("}", "}}") for mark in marks)
        pattern = f"{_WRAP}<it> {_IN} (?:{name})|{_ADD} (?:{name}) around<it>"
        yield from _around("Wrap", (pattern,), f"{before} + {{}} + {after}")


RECIPES = (
    Recipe("Replace", rf"replace {_NOT_INDENTS}{_OLD} (?:with|by) {_NEW}{IN_TEXT}", _REPLACE),
    Recipe("Replace", rf"(?:change|convert|turn) {_NOT_INDENTS}{_OLD} (?:to|into) {_NEW}{IN_TEXT}", _REPLACE),
    Recipe(
        "Remove line breaks",
        rf"{REMOVE} (?:line breaks|newlines){IN_TEXT}",
        'text = " ".join([line.strip() for line in lines_of(text) if line.strip()])',
        gives=Shape.WHOLE,
    ),
    Recipe("Remove", rf"(?:remove|delete) (?!new lines){_OLD}{IN_TEXT}", 'text = text.replace(old, "")'),
    Recipe(
        "Collapse spaces",
        rf"(?:collapse|remove) (?:extra|repeated|double) spaces{IN_TEXT}",
        'text = re.sub(" {2,}", " ", text)',
    ),
    *_around(
        "Prefix",
        (
            f"prefix<it> with {_BEFORE}",
            f"(?:prepend|add prefix) {_BEFORE}<to>",
            f"{_ADD} {_BEFORE} (?:{_START}<of>|(?:before|in front of)<it>)",
        ),
        "before + {}",
    ),
    *_around(
        "Suffix",
        (
            f"suffix<it> with {_AFTER}",
            f"(?:append|add suffix) {_AFTER}<to>",
            f"(?:{_ADD}|append) {_AFTER} (?:{_END}<of>|after<it>)",
        ),
        "{} + after",
    ),
    *_pairs(),
    *_around("Wrap", (f"{_WRAP}<it> {_IN} (?P<before>{QUOTED}) and (?P<after>{QUOTED})",), "before + {} + after"),
    *_around("Wrap", (f"{_WRAP}<it> {_IN} (?P<mark>{QUOTED}|[*_~=$%|]{{1,4}})",), "mark + {} + mark"),
    Recipe(
        "Wrap in a code block",
        rf"{_WRAP}(?: {TEXT})? {_IN} (?:(?:markdown |fenced )?code (?:block|fence)|triple backticks)",
        'fence = "`" * max([3] + [len(run) + 1 for run in re.findall("`+", text)])\n'
        "text = rejoin([fence] + lines_of(text) + [fence], text)",
        gives=Shape.WHOLE,
    ),
    Recipe(
        "Wrap long lines",
        rf"(?:(?:hard|word)[ -])?wrap(?: (?:{TEXT}|{LINES}|{EACH}))? (?:at|to) (?:column )?(?P<width>[1-9][0-9]{{0,3}})"
        r"(?: (?:columns|characters|chars))?",
        "text = rejoin(filled(lines_of(text), width), text)",
    ),
)
