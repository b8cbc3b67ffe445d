"""From the name that a person gave a colour to one that leads the network to the same thing."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from agents.language.colour_names import meanings
from agents.language.palette import Palette, gaps, share_hue
from maniegs.data.colours import COLOURS

_PURE = np.array(list(COLOURS.values()))
_MATCHED = 0.35  # in the RGB cube: the network finds a colour so near to its name's value
_TOLERANCE = 0.06  # in Oklab, beyond the name's distance from the nearest pure colour


def nearest_gap(name: str, palette: Palette) -> float:
    return float(gaps(meanings(name), palette.true).min(initial=1))


def is_present(name: str, palette: Palette, looseness: float = 0) -> bool:
    """A name between the pure colours, such as "mustard", is used more loosely than "yellow"."""
    vagueness = float(gaps(meanings(name), _PURE).min())
    near = gaps(meanings(name), palette.true) < _TOLERANCE + max(vagueness, looseness)
    return bool((near & share_hue(meanings(name), palette.true)).any())


@dataclass(frozen=True)
class Vocabulary:
    """The colour names that mean something to the network."""

    taught: Collection[str]
    lexicon: bool  # whether it matches those of `COLOURS` with the scene by their values

    def __contains__(self, name: str) -> bool:
        return name in self.taught or (self.lexicon and name in COLOURS)

    def name_for(self, said: str, palette: Palette) -> str | None:
        """For the scene's colour that is most like the one said; None if it has no name for it."""
        if not len(palette.seen):
            return None
        if self.lexicon and said in COLOURS:
            if np.linalg.norm(palette.seen - COLOURS[said], axis=1).min() < _MATCHED:
                return said
        elif said in self.taught:
            return said
        other_hue = ~share_hue(meanings(said), palette.true)
        meant = (gaps(meanings(said), palette.true) + other_hue).argmin()
        learned = [name for name in self.taught if not (self.lexicon and name in COLOURS)]
        misses = {name: gaps(meanings(name), palette.true) for name in learned}
        if fitting := [name for name in learned if misses[name].argmin() == meant]:
            return min(fitting, key=lambda name: misses[name][meant])
        if not self.lexicon:
            return None
        distances = np.linalg.norm(_PURE - palette.seen[meant], axis=1)
        distances += ~share_hue(meanings(said), _PURE)
        return list(COLOURS)[(distances + gaps(meanings(said), _PURE)).argmin()]
