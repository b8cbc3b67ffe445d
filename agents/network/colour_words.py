"""Colour words, grounded by a lexicon: a few demos cannot teach twenty colours one by one."""

import re

import torch
from einops import rearrange
from torch import Tensor, nn

from agents.config import TextConfig
from maniegs.base.constants import constant
from maniegs.data.colours import COLOURS
from maniegs.equivariant.layers import mlp
from maniegs.gaussians import harmonics
from maniegs.perception.frame import PatchScene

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
_TOLERANCES = (0.12, 0.25, 0.5)  # distances in the RGB cube


def named_colours(sentence: str) -> list[tuple[float, ...]]:
    return [COLOURS[word.lower()] for word in COLOUR_WORD.findall(sentence)]


def take_colours(sentence: str, config: TextConfig) -> tuple[str, Tensor]:
    """The sentence with its first colour words made neutral, and their RGB values [slots, 3]."""
    slots, words = config.colour_words, COLOUR_WORD if config.colour_nouns else _COLOUR_WORD_OR_NOUN
    named = [COLOURS[word.lower()] for word in words.findall(sentence)[:slots]]
    neutral = words.sub(_ANY_COLOUR, sentence, count=slots) if slots else sentence
    return neutral, torch.tensor(named + [_NO_COLOUR] * (slots - len(named))).float().view(slots, 3)


class ColourMatch(nn.Module):
    """Tells each token how well its patch matches the first, second, ... colour named."""

    def __init__(self, slots: int, scalars: int) -> None:
        super().__init__()
        self.to_scalars = mlp(3 * slots * len(_TOLERANCES), scalars, scalars)

    def forward(self, scene: PatchScene, colours: Tensor) -> Tensor:
        """Scalars [B, T, S] for the patches, from the named `colours` [B, slots, 3]."""
        rgb = rearrange(harmonics.to_rgb(scene.patches.sh), "b t k c -> b c k t").contiguous()
        misses = (rgb[:, None] - colours[..., None, None]).square().sum(2, keepdim=True)
        distances = (misses / constant(_TOLERANCES, misses)[:, None, None] ** 2).flatten(1, 2)
        matches = torch.exp(-distances.clamp(max=30))  # subnormal numbers are slow
        # The shaded side of a red thing looks maroon. Its top shows the true colour.
        upward = (scene.patches.axes()[..., 2] * scene.up[:, None, None]).sum(-1)
        on_top = matches * upward.relu().square().mT[:, None].contiguous()
        pooled = [matches.mean(2), on_top.mean(2), on_top.amax(2)]
        return self.to_scalars(3 * torch.cat(pooled, 1).mT)
