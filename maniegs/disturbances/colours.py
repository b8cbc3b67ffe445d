"""Other light, faded colours and tablecloths."""

from collections.abc import Callable

import numpy as np

from maniegs.base.arrays import Array

Cloth = Callable[[Array], Array]  # from places [N, 2] on the table to colours [N, 3], 0 to 1


def relit(colours: Array, gains: Array, fade: float) -> Array:
    """Colours [..., 3] from 0 to 1, a share `fade` of the way to grey, times the `gains`."""
    grey = colours.mean(-1, keepdims=True)
    return ((colours + fade * (grey - colours)) * gains).clip(0, 1)


def light(dim: float, warmth: float) -> Array:
    """Gains [3]. At a `warmth` of 1 blue is at 60 %, as under a bulb. At -1 red is."""
    gains = 1 - 0.4 * np.abs(warmth) * np.array([0, 0.45, 1])
    return (1 - dim) * (gains if warmth > 0 else gains[::-1])


def checked_cloth(square: float, rng: np.random.Generator) -> Cloth:
    """Squares of `square` metres in two random colours, at a random angle."""
    colours, angle = rng.uniform(0.1, 0.9, (2, 3)), rng.uniform(0, np.pi)
    axes = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    return lambda places: colours[np.floor(places @ axes / square).astype(int).sum(1) % 2]


def mottled_cloth(rng: np.random.Generator) -> Cloth:
    """Blots of up to three random colours, some centimetres wide."""
    colours = rng.uniform(0.05, 0.95, (rng.integers(1, 4), 3))
    waves = rng.normal(0, rng.uniform(20, 120), (2, len(colours) * 4))
    phases = rng.uniform(0, 2 * np.pi, len(colours) * 4)

    def cloth(places: Array) -> Array:
        fields = np.sin(places @ waves + phases).reshape(len(places), len(colours), 4).sum(-1)
        return colours[fields.argmax(1)]

    return cloth
