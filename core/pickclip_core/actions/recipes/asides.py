"""The parts of an instruction that ask for nothing: politeness, purposes, and "no explanation".

Each is a closed class of words. "So it's readable" is an aside, and "so the keys are sorted" is not.
The patterns match lower-case words without articles.
"""

import re

_END = r"(?=$|[,;.]| (?:and|then)\b)"
_START = r"(?:^|(?<=[,;.] )|(?<=\band )|(?<=\bthen ))"
_TALK = (
    r"(?:(?:extra|additional|other|further|surrounding|added) )?(?:explanations?|explaining(?: it)?|commentary"
    r"|preambles?|introductions?|chatter|remarks|fluff)|(?:extra|additional|other) (?:text|words|output|comments)"
    r"|(?:anything|nothing) (?:else|more)"
)
# Alone, "no comments" or "no quotes" could ask for their removal.
_PACKAGING = rf"{_TALK}|comments|notes|quotes|(?:markdown )?(?:code (?:fences|blocks?)|formatting)|markdown"
_MORE = rf"(?:(?:,|,? or|,? and|, no| and no) (?:{_PACKAGING}))*"
_REST = r"(?:everything else|anything else|rest(?: of (?:it|text))?|other (?:text|characters|content))"
_QUALITY = (
    r"(?:(?:more |human[ -])?(?:readable|legible)|(?:easy|easier) to (?:read|scan|use|paste|copy|share)|more compact"
    r"|(?:clean|neat)(?:er)?|tidy|tidier|nicer?|(?:safe|ready) to (?:paste|use|share|send))"
)
_SOURCE = r"(?:(?:this|my|following|given|provided|input|copied|selected|clipboard) )*(?:text|input|clipboard|this|it)"

_ASIDES = (
    r"\b(?:please|pls|plz|kindly|simply|quickly|for me|thanks(?: lot| in advance)?|thank you|thx|if you can)\b",
    rf"{_START}(?:(?:hi|hey|hello|ok|okay|first|now|lastly|afterwards)(?:,|(?= (?!line|word|letter|row|item"
    rf"|head|title|char)))"
    r"|(?:can|could|would|will) you(?: mind| be able to)?|help me(?: to)?|go ahead and|let's|be sure to|always"
    r"|i(?: want| need|'d like| would like)(?: you)? to|your (?:task|job) is to|you (?:should|must|will|need to)"
    r"|this action(?: should| will)?|(?:task|instructions?):)(?!\w)",
    r"^you(?: are|'re) (?:(?:text|helpful|simple|json|data) )*(?:formatter|converter|assistant|tool|utility)\.",
    rf"\b(?:(?:with )?no|without) (?:markdown )?(?:code )?fences{_MORE}{_END}",
    rf"^(?:take|takes|given|read|for|with) {_SOURCE}(?:,| and\b|\.)",
    rf"\b(?:(?:with )?no|without(?: adding)?|(?:do not|don't|never) (?:add|include|write|output|return|say|give)) "
    rf"(?:{_TALK}){_MORE}{_END}",
    rf"{_START}(?:do not|don't|never) (?:add|include) (?:{_PACKAGING}){_MORE}{_END}",
    rf"\b(?:(?:do not|don't) explain|(?:(?:output|return|say|add|write) )?nothing (?:else|more)){_END}",
    rf"\b(?:(?:keep|leave|preserve|keeping|leaving|preserving) {_REST}"
    r"(?: exactly)?(?: unchanged| same| intact| alone| untouched| as(?: it)?[ -]is)?"
    rf"|(?:(?:do not|don't) (?:change|alter|modify|touch)|without (?:changing|altering|modifying)) "
    rf"(?:{_REST}|wording|words|values|data|content|meaning)|make no other changes){_END}",
    rf"(?<=\w) (?:so(?: that)? (?:it's|its|it is|they're|they are|it looks|it becomes)|to make (?:it|them)|to be) "
    rf"{_QUALITY}{_END}",
    rf"\bfor (?:better |easier |easy )?(?:readability|reading|legibility|pasting){_END}",
    r"\bso(?: that)? (?:i|we) can (?:paste|use|read|copy|send|share|embed)(?: it| them| this)?"
    rf"(?: (?:in|into|to|on|with) (?:my |our )?\w+| easily| more easily| better| later)?{_END}",
)
_ASIDE = [re.compile(pattern) for pattern in _ASIDES]
# "Here is some JSON. Format it" says "format this JSON".
_NAMED_FIRST = re.compile(
    r"^(?:take|given|here is|here's|this is|i have)(?: some| this| my| following)? (\w+)(?:,? and|[,.:;])(?: then)? "
    r"((?:[\w-]+ ){1,2}?)it\b"
)
_JOINTS = r"(?:[,;.!?]| |\b(?:and|but|then|while)\b)"


def without_asides(words: str) -> str:
    """The words that ask for something, with no comma or "and" left dangling."""
    words = re.sub(r"[!?]+(?= |$)|(?<=\w) [—–](?= )", ".", words.replace("’", "'"))
    if words.startswith(("1. ", "1) ")):
        words = re.sub(r"(?: then)? [2-9][.)] ", " then ", words)
    words = re.sub(r"(?:^|(?<=then ))(?:[-*•]|step [1-9]:|[1-9][.)]) ", "", words)
    for aside in _ASIDE * 2:  # "Hi, could you" has one inside the other
        words = " ".join(aside.sub(" ", words).split())
        words = re.sub(r" ?\( ?\)| (?=[,;.](?: |$))", "", words)
        words = re.sub(rf"^{_JOINTS}+", "", words)
    words = _NAMED_FIRST.sub(r"\2this \1", words)
    return re.sub(r"(?:[,;. ]|\b(?:and|but|then|while)\b)+$", "", words)
