"""Repainting an object that the sentence does not name, in a colour close to one that it does."""

import numpy as np

from maniegs.base.arrays import Array
from maniegs.data.colours import COLOURS

_PALETTE = np.array(list(COLOURS.values()))
_GREY_BIAS = 0.03  # gives black a hue, that of grey
_SAME_HUE, _OTHER_HUE = np.cos(np.radians([10, 22]))
_DISTINCT, _CONFUSABLE = 0.4, 0.9  # distances in the RGB cube


def with_decoy(rgb: Array, named: Array, rng: np.random.Generator) -> Array:
    """The colours `rgb` [N, 3] with one hue repainted, shading kept. `named` is [K, 3].

    Shading scales a colour and keeps its hue, so a hue stands for an object and needs no mask.
    """
    hues = _unit(rgb)
    unnamed = np.flatnonzero((hues @ _unit(named).T).max(1) < _OTHER_HUE)
    gaps = np.linalg.norm(_PALETTE[:, None] - named, axis=-1).min(1)
    decoys = _PALETTE[(gaps > _DISTINCT) & (gaps < _CONFUSABLE)]
    if not (len(unnamed) and len(decoys)):
        return rgb
    chosen = hues @ hues[rng.choice(unnamed)] > _SAME_HUE
    brightness = np.linalg.norm(rgb[chosen] + _GREY_BIAS, axis=-1, keepdims=True)
    repainted = rgb.copy()
    repainted[chosen] = rng.choice(decoys) * np.minimum(
        1, brightness / np.quantile(brightness, 0.8)
    )
    return repainted


def _unit(colours: Array) -> Array:
    biased = colours + _GREY_BIAS
    return biased / np.linalg.norm(biased, axis=-1, keepdims=True)
