"""Writes steps out as a script, with the imports and functions that they use.

Scripts keep to what the sandbox has: no generators, textwrap or urllib, no function as the replacement in re.sub,
and no lookaround, which makes its regex engine give up on a long text.
"""

import re
from collections.abc import Sequence

from pickclip_core.actions.recipes.recipe import Step

_MODULES = ("base64", "csv", "json", "re", "unicodedata")

# A function comes after those it calls.
_FUNCTIONS = {
    "newline_of": r"""
def newline_of(text):
    return "\r\n" if "\r\n" in text else "\n"
""",
    "ending_of": r"""
def ending_of(text):
    return "\r\n" if text.endswith("\r\n") else "\n" if text.endswith("\n") else ""
""",
    "lines_of": r"""
def lines_of(text):
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []
""",
    "rejoin": r"""
def rejoin(lines, original):
    return newline_of(original).join(lines) + ending_of(original) if lines else ""
""",
    "folded": r"""
def folded(line):
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", line.casefold()))
""",
    "by_number": r"""
def by_number(lines, reverse):
    numbered = []
    others = []
    for line in lines:
        found = re.search(r"(?:^|\s)-?\.[0-9]+|(?:(?:^|\s)-)?[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?", line)
        if found:
            digits = found.group(0).strip().replace(",", "")
            numbered.append((float(digits) if "." in digits else int(digits), line))
        else:
            others.append(line)
    return [pair[1] for pair in sorted(numbered, key=lambda pair: pair[0], reverse=reverse)] + others
""",
    "numbered": r"""
def numbered(lines):
    result = []
    number = 0
    for line in lines:
        if line.strip():
            number += 1
            line = f"{number}. {line}"
        result.append(line)
    return result
""",
    "filled": r"""
def filled(lines, width):
    result = []
    for line in lines:
        if len(line) > width:
            indent = line[: len(line) - len(line.lstrip(" \t"))]
            words = re.findall(r"[^ \t]+", line)
            line = indent + words[0] if words else ""
            for word in words[1:]:
                if len(line) + 1 + len(word) > width:
                    result.append(line)
                    line = indent + word
                else:
                    line += " " + word
        result.append(line)
    return result
""",
    "runs_of": r"""
def runs_of(line):
    line = re.sub("['’]", "", line)
    return "".join([char if unicodedata.category(char)[0] in "LMN" else " " for char in line]).split()
""",
    "words_of": r"""
def words_of(line):
    words = []
    for run in runs_of(line):
        start = 0
        for at in range(1, len(run)):
            following = run[at + 1 : at + 3]
            ends_acronym = following.islower() and following[0].islower() and following != "s"
            if run[at].isupper() and (not run[at - 1].isupper() or ends_acronym) and not run.isupper():
                words.append(run[start:at].lower())
                start = at
        words.append(run[start:].lower())
    return words
""",
    "camel": r"""
def camel(words):
    return "".join(words[:1] + [word.capitalize() for word in words[1:]])
""",
    "slug": r"""
def slug(line):
    return unicodedata.normalize("NFC", "-".join(runs_of(folded(line))))
""",
    "capitalized": r"""
def capitalized(text, boundary):
    parts = re.split("(" + boundary + r"|^)(\W*)(\w)", text)
    return "".join([part.title() if at % 4 == 3 else part for at, part in enumerate(parts)])
""",
    "characters_of": r"""
def characters_of(text):
    marks = "".join([char for char in set(text) if unicodedata.category(char)[0] == "M"])
    attached = "[" + marks + "\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]|\u200d."
    return re.findall("(?s)\r\n|[\U0001f1e6-\U0001f1ff]{2}|.(?:" + attached + ")*", text)
""",
    "json_tokens": r"""
def json_tokens(text):
    text = text.removeprefix("\ufeff")
    try:
        json.loads(text)
    except ValueError as error:
        raise ValueError(f"The text is not valid JSON: {error}")
    tokens = re.findall(r'"(?:[^"\\]|\\.)*"|\{\s*\}|\[\s*\]|[\[\]{},:]|[^\s\[\]{},:"]+', text)
    if "NaN" in tokens or "Infinity" in tokens or "-Infinity" in tokens:
        raise ValueError("The text is not valid JSON: it has NaN or Infinity")
    return [token[0] + token[-1] if token[0] in "[{" and len(token) > 2 else token for token in tokens]
""",
    "indented": r"""
def indented(tokens, indent, newline):
    parts = []
    depth = 0
    for token in tokens:
        if token == "{" or token == "[":
            depth += 1
            token += newline + indent * depth
        elif token == "}" or token == "]":
            depth -= 1
            token = newline + indent * depth + token
        elif token == ",":
            token += newline + indent * depth
        elif token == ":":
            token += " "
        parts.append(token)
    return "".join(parts)
""",
    "markdown_table": r"""
def markdown_table(text):
    try:
        rows = list(csv.reader([line + "\n" for line in lines_of(text.removeprefix("\ufeff"))], strict=True))
    except csv.Error as error:
        raise ValueError(f"The text is not valid CSV: {error}")
    rows = [[cell.strip().replace("|", "\\|").replace("\n", "<br>") for cell in row] for row in rows if row]
    if not rows:
        raise ValueError("The text has no CSV rows")
    width = max([len(row) for row in rows])
    rows.insert(1, ["---"] * width)
    return ["| " + " | ".join(row + [""] * (width - len(row))) + " |" for row in rows]
""",
    "from_base64": r"""
def from_base64(text):
    digits = "".join(text.split()).replace("-", "+").replace("_", "/").rstrip("=")
    try:
        data = base64.b64decode(digits + "=" * (-len(digits) % 4), validate=True)
    except ValueError:
        raise ValueError("The text is not valid base64")
    try:
        return data.decode()
    except ValueError:
        raise ValueError("The base64 holds binary data, not UTF-8 text")
""",
    "percent_encoded": r"""
def percent_encoded(text):
    parts = re.split(r"([^A-Za-z0-9._~-]+)", text)
    for at in range(1, len(parts), 2):
        parts[at] = "".join([f"%{byte:02X}" for byte in parts[at].encode()])
    return "".join(parts)
""",
    "percent_decoded": r"""
def percent_decoded(text):
    parts = re.split(r"((?:%[0-9A-Fa-f]{2})+)", text)
    for at in range(1, len(parts), 2):
        try:
            parts[at] = bytes.fromhex(parts[at].replace("%", "")).decode()
        except ValueError:
            raise ValueError(f"{parts[at]} is not URL-encoded UTF-8 text")
    return "".join(parts)
""",
    "urls_in": r"""
def urls_in(text):
    plain = r'[^\s<>"`()\[\]“”«»，。、（）]'
    bracketed = r"\(" + plain + r"*\)|\[" + plain + r"*\]"
    found = re.findall(r"(?i)(?:https?://|ftp://|www\.)(?:" + plain + "|" + bracketed + ")+", text)
    return [url.rstrip(".,;:!?'’*") for url in found]
""",
    "emails_in": r"""
def emails_in(text):
    return re.findall(r"\w[\w.%+'-]*@[\w-]+(?:\.[\w-]+)*\.[^\W\d_]{2,}", text)
""",
    "numbers_in": r"""
def numbers_in(text):
    found = re.findall(r"(?:(?:^|[\s(=:])(?:-?\.|-))?[0-9]+(?:,[0-9]{3}\b)*(?:\.[0-9]+)*", text)
    return [number.strip().lstrip("(=:") for number in found]
""",
}


def write(steps: Sequence[Step]) -> str:
    code = "\n".join(step.recipe.code for step in steps)
    functions: list[str] = []
    for name, source in reversed(_FUNCTIONS.items()):
        if re.search(rf"\b{name}\(", code):
            functions.insert(0, source.strip())
            code += source
    imports = "\n".join(f"import {module}" for module in _MODULES if re.search(rf"\b{module}\.\w", code))
    return "\n\n".join(filter(None, [imports, *functions, *map(_block, steps), "text\n"]))


def _block(step: Step) -> str:
    variables = [f"{name} = {value!r}" for name, value in step.values.items()]
    return "\n".join([f"# {step.recipe.title}", *variables, step.recipe.code])
