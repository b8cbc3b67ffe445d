"""Colour words, grounded by a lexicon: a few demos cannot teach twenty colours one by one."""

import re

import torch
from torch import Tensor

from agents.config import TextConfig
from maniegs.data.colours import COLOURS

_NAMES = "|".join(COLOURS)
# These also name things. They do so where their phrase ends, as in "put the orange in the bowl".
_NOUN = (
    r"(?<!is )(?<!are )(?<!in )(?<!ed )(?:orange|lime|olive|rose|violet|silver)\b"
    rf"(?!(?:,| and| or) (?:{_NAMES})\b)"
    r"(?: *$| *[.,;!?]| (?:and|then|[io]n(?:to|side)?|to|from|up|down|off|out|with|next|near)\b)"
)
COLOUR_WORD = re.compile(rf"\b(?!{_NOUN})({_NAMES})\b", re.IGNORECASE | re.ASCII)
_COLOUR_WORD_OR_NOUN = re.compile(rf"\b({_NAMES})\b", re.IGNORECASE | re.ASCII)

_NO_COLOUR = (-10.0, -10.0, -10.0)  # too far from every colour to match one
_ANY_COLOUR = "colored"


def named_colours(sentence: str) -> list[tuple[float, ...]]:
    return [COLOURS[word.lower()] for word in COLOUR_WORD.findall(sentence)]


def take_colours(sentence: str, config: TextConfig) -> tuple[str, Tensor]:
    """The sentence with its first colour words made neutral, and their RGB values [slots, 3]."""
    slots, words = config.colour_words, COLOUR_WORD if config.colour_nouns else _COLOUR_WORD_OR_NOUN
    named = [COLOURS[word.lower()] for word in words.findall(sentence)[:slots]]
    neutral = words.sub(_ANY_COLOUR, sentence, count=slots) if slots else sentence
    return neutral, torch.tensor(named + [_NO_COLOUR] * (slots - len(named))).float().view(slots, 3)
