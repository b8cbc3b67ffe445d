"""The little English grammar that a request needs. Nothing here knows a task."""

import re
import unicodedata
from collections.abc import Callable, Sequence

from rapidfuzz.distance import OSA

_COURTESY = re.compile(
    r"\b(?:please|pls|kindly|thanks?(?: you)?(?: (?:so|very) much)?|for me|(?:hey|hi|hello|ok|okay)"
    r"(?: robot)?|robot(?=,)|if you (?:can|could|would(?:n't mind)?|don'?t mind|do not mind)"
    r"|if possible|when(?:ever)? you(?: can| get a chance| have a moment|(?:'re| are) ready)"
    r"|(?:can|could|would|will|can't|couldn't|won't|why don'?t|do) you(?: mind| possibly)?|why not"
    r"|(?:i|we)(?: would|'d)? (?:like|want|need) you to|be so kind as to|go ahead and|let's"
    r"|(?:don'?t|do not|never) (?:forget|hesitate|fail) to|(?:remember|be sure|feel free|time) to"
    r"|if (?:it's|it is) not? (?:too much )?trouble|without delay|how about|is it possible to"
    r"|are you able to|(?:your|the) (?:task|job|goal) is to)\b"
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
    plain = unicodedata.normalize("NFKC", sentence).lower()
    plain = re.sub("[’‘ʼ`]", "'", "".join(c for c in plain if unicodedata.category(c) != "Cf"))
    return " ".join(plain.split()).strip(" .,;:!?\"'“”")


def bare_request(sentence: str) -> str:
    """Without courtesies, and with its clauses in the order in which they are to be done."""
    request = tidied(re.sub(r"(?: *,)+", ",", _COURTESY.sub("", tidied(sentence))))
    if clauses := _BEFORE.fullmatch(request) or _AFTER.fullmatch(request):
        later, sooner = filter(None, clauses.groups())
        return f"{sooner}, then {later}"
    return request or tidied(sentence)


def respelled(sentence: str, expected: Sequence[str], is_word: Callable[[str], bool]) -> str:
    """With the first `expected` word that is one slip of the finger from each unknown one.

    One that was written as two, such as "tea pot", is joined, and two written as one are parted.
    """

    def joined(found: re.Match[str]) -> str:
        apart = found[1] in FUNCTION_WORDS or found[1] + found[2] not in expected
        return found[0] if apart else found[1]

    def mended(found: re.Match[str]) -> str:
        word = found[0]
        if word in expected or len(word) < 3 or is_word(word):
            return word
        for i in range(3, len(word) - 2):
            if word[:i] in expected and word[i:] in expected:
                return f"{word[:i]} {word[i:]}"
        typed = (word, re.sub(r"(.)\1+", r"\1", word))
        near = (each for each in expected if any(OSA.distance(each, t) <= 1 for t in typed))
        return next((each for each in near if each[0] == word[0]), word)

    return re.sub(r"[a-z']+", mended, re.sub(r"([a-z]+)[- ](?=([a-z]+))", joined, sentence))
