"""JSON, CSV, base64 and URL coding."""

from pickclip_core.actions.recipes.phrasing import CONVERT, EACH, INTO, TEXT
from pickclip_core.actions.recipes.recipe import Recipe, Shape, on_lines

_OBJECT = rf"(?: {TEXT})?"
_JSON = "(?:this |my )?json"
_PRETTY = r"(?:pretty[ -]?print|prettify|beautify)"
# "Format this as JSON" asks for a conversion, which takes a model.
_FORMAT = rf"(?:(?:{_PRETTY}|format|reformat|indent) {_JSON}|{_PRETTY}{_OBJECT} as json)"
_INDENTED = "text = indented(json_tokens(text), {}, newline_of(text)) + ending_of(text)"
_BASE64 = "base[ -]?64"
_URL = "(?:url|percent)[ -]?"


def _whole(title: str, pattern: str, code: str, takes: Shape | None = None) -> Recipe:
    return Recipe(title, pattern, code, takes=takes, gives=Shape.WHOLE)


RECIPES = (
    _whole("Format JSON", _FORMAT, _INDENTED.format('"  "')),
    _whole(
        "Format JSON",
        rf"{_FORMAT} (?:with|using) (?P<width>[1-8])[ -]spaces?(?: indent(?:ation)?)?",
        _INDENTED.format('" " * width'),
    ),
    _whole("Format JSON", rf"{_FORMAT} (?:with|using) tabs", _INDENTED.format(r'"\t"')),
    _whole("Minify JSON", rf"(?:minify|compact) {_JSON}", 'text = "".join(json_tokens(text)) + ending_of(text)'),
    _whole(
        "CSV to a Markdown table",
        rf"(?:{CONVERT} )?(?:this |my )?csv(?: data)? {INTO} markdown(?: table)?"
        r"|make markdown table from (?:this )?csv",
        "text = rejoin(markdown_table(text), text)",
    ),
    _whole(
        "Encode as base64",
        rf"{_BASE64}[ -]encode{_OBJECT}|(?:encode|convert){_OBJECT} (?:{INTO}|with) {_BASE64}|(?:encode|to) {_BASE64}",
        "text = base64.b64encode(text.encode()).decode()",
        Shape.WHOLE,
    ),
    Recipe(
        "Decode base64",
        rf"{_BASE64}[ -]decode{_OBJECT}|decode (?:this )?{_BASE64}(?: text| string)?"
        rf"|(?:decode|convert){_OBJECT} from {_BASE64}",
        "text = from_base64(text)",
        takes=Shape.WHOLE,
        gives=Shape.UNKNOWN,
    ),
    on_lines(
        "Encode each line as base64",
        rf"{_BASE64}[ -]encode {EACH}",
        "[base64.b64encode(line.encode()).decode() for line in lines]",
    ),
    on_lines("Decode each line's base64", rf"{_BASE64}[ -]decode {EACH}", "[from_base64(line) for line in lines]"),
    _whole(
        "URL-encode",
        rf"{_URL}encode{_OBJECT}|encode{_OBJECT} for url",
        "text = percent_encoded(text.removesuffix(ending_of(text))) + ending_of(text)",
        Shape.WHOLE,
    ),
    on_lines("URL-encode each line", rf"{_URL}encode {EACH}", "[percent_encoded(line) for line in lines]"),
    Recipe(
        "URL-decode",
        rf"{_URL}decode(?: {TEXT}| {EACH})?|decode (?:this )?(?:url|{_URL}encoding|{_URL}encoded text)",
        "text = percent_decoded(text)",
    ),
)
