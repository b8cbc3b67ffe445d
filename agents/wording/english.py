"""The little English grammar that a request needs. Nothing here knows a task."""

import re
import unicodedata

_COURTESY = re.compile(
    r"\b(?:please|pls|kindly|thanks?(?: you)?(?: (?:so|very) much)?|for me|(?:hey|hi|hello|ok|okay)"
    r"(?: robot)?|robot(?=,)|if you (?:can|could|would|don't mind)|when you (?:can|get a chance)"
    r"|(?:can|could|would|will|can't|couldn't|won't|why don't|do) you(?: mind| possibly)?|why not"
    r"|(?:i|we)(?: would|'d)? (?:like|want|need) you to|be so kind as to|go ahead and|let's"
    r"|(?:don't|do not) forget to)\b"
)
_NEGATION = re.compile(
    r"\b(?:not|no|never|none|nothing|neither|nor|cannot|dont|\w+n't|without|except|avoid|stop"
    r"|instead of|rather than|other than|but(?= the\b))\b"
)
_AFTER = re.compile(r"(.+?),? (?:after|once) (?!that\b|this\b|which\b|wards\b)(.+)")
_BEFORE = re.compile(r"before (.+?), (.+)|(.+?),? but first,? (.+)")

# Words that end a noun phrase, and are no noun themselves.
FUNCTION_WORDS = frozenset(
    "a an the and or then but so that which is are was it its in into inside on onto to towards "  # noqa: SIM905
    "toward from up down off out over under with without next near by at of for away back beside "
    "behind between until before after here there now first last please".split()
)


def words(sentence: str) -> list[str]:
    return re.findall(r"[\w']+", sentence)


def tidied(sentence: str) -> str:
    """In lower case, with plain spaces and apostrophes, and no punctuation at its ends."""
    plain = unicodedata.normalize("NFKC", sentence).lower().replace("’", "'")
    return " ".join(plain.split()).strip(" .,;:!?\"'“”")


def bare_request(sentence: str) -> str:
    """Without courtesies, and with its clauses in the order in which they are to be done."""
    request = tidied(re.sub(r"(?: *,)+", ",", _COURTESY.sub("", tidied(sentence))))
    if clauses := _BEFORE.fullmatch(request) or _AFTER.fullmatch(request):
        later, sooner = filter(None, clauses.groups())
        return f"{sooner}, then {later}"
    return request or tidied(sentence)


def negations(sentence: str) -> list[str]:
    return _NEGATION.findall(bare_request(sentence))
