"""Colour words, grounded by a lexicon: a few demos cannot teach twenty colours one by one."""

import re

import torch
from torch import Tensor, nn

from maniegs.constants import constant
from maniegs.data.colours import COLOURS
from maniegs.equivariant.layers import mlp
from maniegs.gaussians import harmonics
from maniegs.world_model.frame import Scene

COLOUR_WORD = re.compile(rf"\b({'|'.join(COLOURS)})\b", re.IGNORECASE | re.ASCII)

_NO_COLOUR = (-10.0, -10.0, -10.0)  # too far from every colour to match one
_ANY_COLOUR = "colored"
_TOLERANCES = (0.12, 0.25, 0.5)  # distances in the RGB cube


def named_colours(sentence: str) -> list[tuple[float, ...]]:
    return [COLOURS[word.lower()] for word in COLOUR_WORD.findall(sentence)]


def take_colours(sentence: str, slots: int) -> tuple[str, Tensor]:
    """The sentence with its first colour words made neutral, and their RGB values [slots, 3]."""
    named = named_colours(sentence)[:slots]
    neutral = COLOUR_WORD.sub(_ANY_COLOUR, sentence, count=slots) if slots else sentence
    return neutral, torch.tensor(named + [_NO_COLOUR] * (slots - len(named))).float().view(slots, 3)


class ColourMatch(nn.Module):
    """Tells each token how well its patch matches the first, second, ... colour named."""

    def __init__(self, slots: int, scalars: int) -> None:
        super().__init__()
        self.to_scalars = mlp(3 * slots * len(_TOLERANCES), scalars, scalars)

    def forward(self, scene: Scene, colours: Tensor) -> Tensor:
        """Scalars [B, T, S] for the patches, from the named `colours` [B, slots, 3]."""
        misses = harmonics.to_rgb(scene.patches.sh)[..., None, :] - colours[:, None, None]
        distances = misses.square().sum(-1, keepdim=True) / constant(_TOLERANCES, misses) ** 2
        matches = torch.exp(-distances.clamp(max=30)).flatten(-2)  # subnormal numbers are slow
        # The shaded side of a red thing looks maroon. Its top shows the true colour.
        upward = (scene.patches.axes()[..., 2] * scene.up[:, None, None]).sum(-1, keepdim=True)
        on_top = matches * upward.relu().square()
        pooled = [matches.mean(2), on_top.mean(2), on_top.amax(2)]
        return self.to_scalars(3 * torch.cat(pooled, -1))
