"""Permuting a scene's RGB channels together with the colour words of its sentence."""

from functools import lru_cache
from itertools import permutations

from agents.language.colour_words import COLOUR_WORD, named_colours
from maniegs.data.colours import COLOURS

Order = tuple[int, ...]
UNCHANGED: Order = (0, 1, 2)

_NAMES = {rgb: name for name, rgb in COLOURS.items()}


@lru_cache(maxsize=8192)
def recolourings(sentence: str) -> list[tuple[Order, str]]:
    """The channel orders under which every colour that `sentence` names still has a name.

    A sentence that names no known colour is left alone: it may name one that we do not know.
    """
    pieces = COLOUR_WORD.split(sentence)
    named = named_colours(sentence)
    if not named:
        return [(UNCHANGED, sentence)]
    choices = []
    for order in permutations(UNCHANGED):
        permuted = [tuple(rgb[channel] for channel in order) for rgb in named]
        if all(rgb in _NAMES for rgb in permuted):
            pieces[1::2] = [_NAMES[rgb] for rgb in permuted]
            choices.append((order, "".join(pieces)))
    return choices
