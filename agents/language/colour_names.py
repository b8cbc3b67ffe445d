"""The names that people give to colours, from the xkcd survey and CSS, found in a sentence."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache

import numpy as np
from matplotlib.colors import CSS4_COLORS, XKCD_COLORS, to_rgb

from agents.language.english import FUNCTION_WORDS
from maniegs.base.arrays import Array
from maniegs.data.colours import COLOURS

_LONGEST = 3  # words of a name
_COMMON = 3  # a word that ends so many names is a hue, and one that begins so many qualifies it
_THINGS_TOO = frozenset(["orange", "lime", "olive", "rose", "violet", "silver", "peach", "salmon"])
_PREDICATE = re.compile(r"\b(?:is|are|'s|in|to|onto|then|\w+ed) $")
_DETERMINED = re.compile(r"\b(?:the|an?|that|this|my|your|some|of)(?: \w+)? $")
_SUFFIX = re.compile(r"[- ]colou?r(?:ed)?\b")


@dataclass(frozen=True)
class Mention:
    name: str
    start: int
    end: int
    noun: str  # the word that it describes, if that follows it
    certain: bool  # "green" is a colour, but "dust" in "the dust pan" need not be


def mentions(sentence: str) -> list[Mention]:
    """The colours in a sentence of lower case. In "pick up the orange" there is none."""
    found: list[Mention] = []
    for word in re.finditer(r"[a-z]+", sentence):
        start = word.start()
        if (found and start < found[-1].end) or not (name := _name_at(sentence[start:])):
            continue
        suffix = _SUFFIX.match(sentence, start + len(name))
        end = suffix.end() if suffix else start + len(name)
        following = re.match(r"(?:(?:,| and| or) ([a-z]+)| ([a-z]+))?", sentence[end:])
        listed, noun = following.groups("") if following else ("", "")
        noun = "" if noun in FUNCTION_WORDS else noun
        head, before = _parts(name)[-1], sentence[:start]
        hue = head in _hues()
        ends_phrase = not (noun or suffix or listed in _hues() or _PREDICATE.search(before))
        thing = ends_phrase and (head in _THINGS_TOO or not hue) and _DETERMINED.search(before)
        if thing and not (found and before.endswith("then the ")):  # as the colour before it
            continue
        found.append(Mention(name, start, end, noun, hue or bool(suffix)))
    return found


def with_names(sentence: str, names: dict[Mention, str]) -> str:
    """The sentence with other words in the places of these mentions."""
    for mention in sorted(names, key=lambda each: -each.start):
        sentence = sentence[: mention.start] + names[mention] + sentence[mention.end :]
    return " ".join(sentence.split())


def meanings(name: str) -> Array:
    """The RGB values [N, 3] that a name may stand for. The lists disagree, as people do."""
    parts = _parts(name)
    if listed := _lexicon().get("".join(parts)):
        return np.array(listed)
    first, rest = parts[0], meanings(" ".join(parts[1:]))
    if first in _lexicon():
        return (meanings(first)[0] + 2 * rest) / 3
    return (rest + _qualifiers()[first]).clip(0, 1)


def _name_at(text: str) -> str:
    """The longest name that `text` begins with: a listed one, or a listed one qualified."""
    for length in range(_LONGEST, 0, -1):
        if match := re.match(rf"[a-z]+(?:[-/ ][a-z]+){{{length - 1}}}\b", text):
            parts = _parts(match[0])
            if parts[-1] in FUNCTION_WORDS or (length > 1 and parts[0] in FUNCTION_WORDS - {"off"}):
                continue
            while len(parts) > 1 and "".join(parts) not in _lexicon() and _qualifies(parts):
                parts = parts[1:]
            if "".join(parts) in _lexicon():
                return match[0]
    return ""


def _qualifies(parts: list[str]) -> bool:
    return parts[-1] in _hues() if parts[0] in _lexicon() else parts[0] in _qualifiers()


def _parts(name: str) -> list[str]:
    """Its words, in the lists' spelling."""
    return [_stem(part) for part in re.split(r"[-/ ]", name.replace("gray", "grey"))]


def _stem(word: str) -> str:
    stems = (re.sub(r"(?:ish|y)$", ending, word) for ending in ("", "e"))
    return word if word in _lexicon() else next((s for s in stems if s in _hues()), word)


@cache
def _surveyed() -> dict[tuple[str, ...], Array]:
    return {
        tuple(re.split("[ /]", name.removeprefix("xkcd:"))): np.array(to_rgb(value))
        for name, value in XKCD_COLORS.items()
        if "gray" not in name
    }


@cache
def _lexicon() -> dict[str, list[Array]]:
    """By names without their spaces, as CSS writes them."""
    lexicon = defaultdict(list, {"".join(parts): [rgb] for parts, rgb in _surveyed().items()})
    css = {name: to_rgb(value) for name, value in CSS4_COLORS.items() if "gray" not in name}
    for name, rgb in [*css.items(), *COLOURS.items()]:
        lexicon[name.replace("gray", "grey")].append(np.array(rgb))
    return dict(lexicon)


@cache
def _hues() -> frozenset[str]:
    heads = Counter(parts[-1] for parts in _surveyed() if len(parts) > 1)
    common = {head for head, count in heads.items() if count >= _COMMON and head in _lexicon()}
    return frozenset(common | {name.replace("gray", "grey") for name in COLOURS})


@cache
def _qualifiers() -> dict[str, Array]:
    """What a word such as "dark" does to the colour after it, on average in the survey."""
    shifts = defaultdict(list)
    for parts, rgb in _surveyed().items():
        if parts[1:] in _surveyed():
            shifts[parts[0]].append(rgb - _surveyed()[parts[1:]])
    return {word: np.mean(each, 0) for word, each in shifts.items() if len(each) >= _COMMON}
