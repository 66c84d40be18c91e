"""Says a freely worded clause in the plain wording of a recipe, if that accounts for every notion in it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from pickclip_core.actions.recipes.phrasing import PLURAL, QUOTED, STRING
from pickclip_core.actions.recipes.recipe import Recipe, Shape
from pickclip_core.actions.recipes.vocabulary import VERBS, Reading, reading_of


@dataclass(frozen=True)
class Meaning:
    wording: str  # {0} and {1} are the clause's values
    needs: str  # notions that must all be there; "a/b" is either or both
    allows: str = ""  # the only others that may be, besides a reference to the text
    result: str = ""  # what "Return only the ..." may call the result

    def fits(self, reading: Reading) -> bool:
        needs = [set(choice.split("/")) for choice in self.needs.split()]
        known = {"text", *self.allows.split()}.union(*needs)
        is_whole = len(reading.values) == self.wording.count("{") and reading.notions <= known
        return is_whole and all(choice & reading.notions for choice in needs)


_MAKE = "convert give format"
_LINES = "lines each"
_IDENTIFIERS = ("snake", "kebab", "camel", "pascal", "constant")


def _cases() -> Iterator[Meaning]:
    for case in ("upper", "lower", "title", "sentence", *_IDENTIFIERS):
        sources = _IDENTIFIERS if case in _IDENTIFIERS else ("upper", "lower")
        others = " ".join(f"{source}>" for source in sources if source != case)
        allows = f"convert format apply with name {_LINES}"
        yield Meaning(f"{case} case", f"{case}/>{case}", f"{allows} give {others}", f"{case} >{case} name keep breaks")
        if case in ("upper", "lower", "title"):  # "give me the uppercase letters" picks them out
            yield Meaning(f"{case} case", f"{case}/>{case} letters/characters/words/eachword", allows)
    yield Meaning("upper case", "capitalize letters/characters")
    yield Meaning("capitalize each word", "capitalize/upper eachword/words", "convert name")
    yield Meaning("capitalize first letter of each line", "capitalize/upper/>upper firstletters", "convert")
    yield Meaning("swap case", "reverse case", "letters characters")
    yield Meaning("slugify", "slug/slugify", f"{_MAKE} name {_LINES}", "slug")


def _sorts() -> Iterator[Meaning]:
    allows = "sort order with convert give lines"
    by_letter = f"{allows} alphabet alphabetize anycase"
    yield Meaning("sort lines", "sort/alphabetize/alphabet/az", f"{by_letter} up")
    yield Meaning("sort lines", "up order", by_letter)
    yield Meaning("sort lines descending", "sort/alphabetize/alphabet/za down/reverse/za", by_letter)
    yield Meaning("sort lines descending", "down order", by_letter)
    by_number = f"{allows} numbers numeric values"
    yield Meaning("sort lines numerically", "sort/order numeric/numbers/smallest", f"{by_number} up")
    yield Meaning("sort lines numerically descending", "sort/order numeric/numbers down/reverse", by_number)
    yield Meaning("sort lines numerically descending", "sort/order largest", f"{by_number} down")
    yield Meaning("sort lines by length", "sort/order length/shortest", f"{allows} up")
    yield Meaning("sort lines by length descending", "sort/order length down/reverse", allows)
    yield Meaning("sort lines by length descending", "sort/order longest", f"{allows} length down")


def _lines() -> Iterator[Meaning]:
    yield Meaning("reverse lines", "reverse lines", "order convert give")
    yield Meaning("reverse words", "reverse words", "order convert give each")
    yield Meaning("reverse characters", "reverse characters/letters", "order convert")
    for wording, also in (("remove duplicate lines", ""), ("remove duplicate lines ignoring case", "anycase")):
        yield Meaning(wording, f"remove duplicates {also}", "lines inorder", "unique")
        yield Meaning(wording, f"dedupe {also}", "lines inorder", "unique")
        yield Meaning(wording, f"unique lines/values {also}", "keep only give convert extract inorder", "unique")
    yield Meaning("remove blank lines", "remove blank lines/each")
    yield Meaning("remove blank and duplicate lines", "remove blank and duplicates lines", "inorder")
    yield Meaning("number lines", "numbering lines/each", f"{_MAKE} add prefix start with", "numbering")
    yield Meaning("number lines", "numbering add/prefix")
    yield Meaning("number lines", "number lines/each")
    yield Meaning("number lines", "add/convert/prefix numbers/figure each start")
    yield Meaning("bullet lines", "bullets lines/each", f"{_MAKE} add prefix start with", "bullets")
    space = "spaces/whitespace"
    yield Meaning("trim each line", f"trim/remove {space} around lines/each", "extra")
    yield Meaning("trim each line", "trim lines/each", "spaces whitespace extra")
    yield Meaning("trim whitespace", f"trim/remove {space} around", "extra")
    yield Meaning("trim whitespace", f"trim {space}")
    yield Meaning("trim trailing whitespace", f"trim/remove {space} end", f"{_LINES} extra")
    yield Meaning("trim leading whitespace", f"trim/remove {space} start", f"{_LINES} extra")
    yield Meaning("collapse extra spaces", "remove/collapse spaces extra/duplicates", "onespace with")
    yield Meaning("collapse extra spaces", "collapse spaces", "onespace")
    yield Meaning("collapse extra spaces", "replace/convert spaces extra/duplicates onespace", "with")
    yield Meaning("remove line breaks", "remove breaks")
    yield Meaning("join lines", "join lines", "oneline", "oneline")
    yield Meaning("join lines", "join oneline")
    yield Meaning("join lines", "convert/collapse oneline lines")
    yield Meaning("join lines", "collapse oneline text")
    yield Meaning("join lines with {0}", "join/split with value lines oneline")
    yield Meaning("join lines with {0}", "join with value", f"{_LINES} oneline")
    yield Meaning("convert lines to comma separated list", "commalist lines", f"{_MAKE} join oneline", "commalist")
    yield Meaning("split on {0}", "split value", "with perline")
    yield Meaning("split on commas", "commalist perline", "split convert")
    yield Meaning("split on commas", "split commalist lines")
    yield Meaning("split into words", "words/eachword perline", "split convert extract")


def _edits() -> Iterator[Meaning]:
    yield Meaning("remove {0}", "remove value")
    pairs = {
        "quotes": "quotes",
        "singles": "single quotes",
        "backticks": "backticks",
        "parentheses": "parentheses",
        "brackets": "square brackets",
        "braces": "braces",
    }
    for scope, where in (("each line", "each/lines"), ("text", "text")):
        for pair, name in pairs.items():
            yield Meaning(f"wrap {scope} in {name}", f"wrap/around {pair} {where}", "add convert with")
        yield Meaning(f"prefix {scope} with {{0}}", f"prefix value {where}", "add start with")
        yield Meaning(f"prefix {scope} with {{0}}", f"add/convert start value {where}", "with")
        yield Meaning(f"suffix {scope} with {{0}}", f"suffix value {where}", "add end with")
        yield Meaning(f"suffix {scope} with {{0}}", f"add/convert end value {where}", "with")
    yield Meaning("wrap each line in quotes", "quote each")
    yield Meaning("wrap each line in quotes", "add/convert quotes each")
    yield Meaning("wrap in code block", "wrap/convert/format/add fence", "with around code", "fence")


def _extracts() -> Iterator[Meaning]:
    for things in ("urls", "emails", "numbers"):
        allows = "only perline inorder"
        yield Meaning(f"extract {things}", f"extract/give/ask {things}", allows, f"{things} extract inorder")
        yield Meaning(f"extract {things}", f"keep only {things}", "perline")
        yield Meaning(f"extract {things}; remove duplicate lines", f"extract/give {things} unique", allows)
    for things in ("words", "lines", "characters", "urls", "emails"):
        yield Meaning(f"count {things}", f"count {things}", "give compute ask total only", "count figure total")
    yield Meaning("sum numbers", "sum/total numbers/values", "give compute ask extract lines", "sum total figure")
    yield Meaning("sum numbers", "total text")
    yield Meaning("sum numbers", "compute sum/total")


def _coding() -> Iterator[Meaning]:
    json = "json/json>"
    layout = "pretty format indent convert give with"
    yield Meaning("format json", f"{json} pretty/format/indent", layout, "json pretty indent")
    yield Meaning("format json with {0}", f"{json} pretty/format/indent width", layout, "json pretty indent")
    yield Meaning("format json with tabs", f"{json} tabs indent", layout, "json")
    yield Meaning("minify json", f"{json} minify/collapse/oneline", "convert give", "json minify oneline")
    yield Meaning("minify json", f"{json} remove whitespace", "extra")
    yield Meaning("base64 encode", "encode base64/>base64", f"{_MAKE} with plain>", "base64 encoding")
    yield Meaning("base64 encode", ">base64", f"{_MAKE} encoding plain>")
    yield Meaning("base64 encode", "base64 text give/apply/compute", "encoding")
    yield Meaning("base64 decode", "decode base64/base64>", "encoding with >plain", "plain decode")
    yield Meaning("base64 decode", "base64> >plain", f"{_MAKE} encoding")
    yield Meaning("url encode", "url encode/escape", "with encoding special", "url encoding")
    yield Meaning("url encode", "url encoding apply")
    yield Meaning("url decode", "url decode/unescape", "encoding escaped characters >plain", "url plain decode")
    for language in ("html", "json"):
        named = f"{language}/>{language}/{language}>"
        yield Meaning(f"escape {language}", f"escape {named}", "special characters entities literal", language)
        yield Meaning(f"unescape {language}", f"unescape {named}", "special characters entities literal escaped")
    yield Meaning("escape html", "encode html", "special characters entities")
    yield Meaning("escape html", "convert/encode/replace special entities >html")
    yield Meaning("unescape html", "decode entities/encoding/escaped", "html html> >plain", "plain")
    for name in ("md5", "sha1", "sha256", "sha512"):
        allows = f"{_MAKE} compute apply with hash hex"
        yield Meaning(f"{name} hash", name, allows, f"{name} hash hex >hex")
        yield Meaning(f"{name} hash", f"{name} ask hash/text", allows)
    yield Meaning("decode jwt", "jwt decode/payload", "give extract only pretty >json", "payload json >json pretty")


def _conversions() -> Iterator[Meaning]:
    data = ("json", "yaml", "csv")
    pairs = [(source, target) for source in data for target in data if source != target]
    for source, target in (*pairs, ("html", "markdown"), ("markdown", "html")):
        allows = f"{_MAKE} {'headed' if source == 'csv' else 'code'}"
        yield Meaning(f"{source} to {target}", f"{source}> >{target}", allows, f"{target} >{target} code")
    for source in ("csv", "cells"):
        yield Meaning(f"{source} to markdown table", f"{source}> >table/>markdown", f"{_MAKE} headed", "table markdown")
    yield Meaning("strip html tags", "remove html/html>", "tags format code", "plain")
    yield Meaning("strip html tags", "html> >plain", f"{_MAKE} extract only keep", "plain")
    yield Meaning("unix time to iso date", "unix>/timestamp> >date", f"{_MAKE} utc", "date utc")
    yield Meaning("unix time to iso date", "ask date unix/timestamp", "utc")
    yield Meaning("iso date to unix time", "date> >unix", f"{_MAKE} utc compute", "unix timestamp figure")
    yield Meaning("straight quotes", ">straight", "convert replace with curly> quotes")
    yield Meaning("straight quotes", "straight convert/replace/apply", "quotes with")
    yield Meaning("straight quotes", "straighten curly/quotes")
    yield Meaning("remove accents", "remove accents", "letters characters words")
    yield Meaning("remove accents", "replace/convert accented unaccented", "with")
    yield Meaning("remove colour codes", "remove colours", "log")
    yield Meaning("dedent", "dedent", "code lines")
    yield Meaning("dedent", "remove common indent/whitespace", f"start code {_LINES}")


_MEANINGS = (*_cases(), *_sorts(), *_lines(), *_edits(), *_extracts(), *_coding(), *_conversions())

# In a replacement the order of the words is the meaning, so only the words around the two values may vary.
_REPLACE = re.compile(
    r"(?:(?:find|search for|look for) (?=.* and replace )|find and replace |replaces? |substitute (?=.* with )"
    r"|(?:swap|switch) out |swap (?=.* for )|(?:change|convert|turn)s? )"
    r"(?:every |each )?(?:(?:occurrences?|instances?) of )?"
    rf"(?P<old>{QUOTED}|{PLURAL})"
    rf"(?P<where> .+?)??(?: and replace(?: it| them)?)? (?:with|by|to|into|for) (?P<new>{STRING})"
    r"(?P<rest> .+)?"
)
_DONE = re.compile(
    r"\b(?:(?:convert|transform|modifi|updat|chang|process|clean|sort|revers|trimm|stripp|join|extract|formatt|escap"
    r"|deduplicat|edit|wrapp|dedent|generat)ed|resulting|final|new|rewritten|remaining) "
)


def plain_wordings(clause: str, *, is_first: bool) -> list[str] | None:
    """The steps that the clause asks for, each as a recipe words it."""
    clause = re.sub(r"^use (\S+) (?:instead|in place) of (\S+)$", r"replace \2 with \1", clause)
    if (match := _REPLACE.fullmatch(clause)) and _is_only_the_text(f"{match['where'] or ''}{match['rest'] or ''}"):
        return [f"replace {match['old']} with {match['new']}"]
    reading = reading_of(clause)
    # Without a verb it may be one more object of the verb before it: "remove accents and capitals".
    if reading is None or not (is_first or reading.notions & VERBS or re.search(r"\b(?:it|them|each)\b", clause)):
        return None
    if not is_first and "count" in reading.notions and not clause.startswith("count"):
        return None  # "extract the URLs and the word count" asks for two answers
    values = [re.sub("^two", "2", re.sub("^four", "4", value)) for value in reading.values]
    wordings = {meaning.wording.format(*values) for meaning in _MEANINGS if meaning.fits(reading)}
    return wordings.pop().split("; ") if len(wordings) == 1 else None


def names_result(clause: str, recipe: Recipe) -> bool:
    """Whether the clause only asks for what the recipe has just made, as "Return only the YAML" does."""
    reading = reading_of(_DONE.sub("", clause))
    if reading is None or not reading.notions & {"give", "only", "perline", "keep"}:
        return False
    names = {"give", "only", "text", "lines", ">plain"}
    for meaning in _MEANINGS:
        if meaning.result and recipe.regex.fullmatch(meaning.wording.format("2 spaces")):
            names.update(meaning.result.split())
    if "extract" in names or recipe.takes is Shape.LINES is recipe.gives:
        names |= {"perline", "convert"} if "perline" in reading.notions else set()
    if "plain" in names:
        names.add("keep")
    return reading.notions <= names


def _is_only_the_text(words: str) -> bool:
    reading = reading_of(words)
    return reading is not None and reading.notions <= {"text"}
