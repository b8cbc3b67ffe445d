"""Grouping the objects' Gaussians into patches, each of which becomes a token."""

import numpy as np

from maniegs.base.arrays import Array
from maniegs.geometry.sampling import farthest_point_groups
from maniegs.perception.config import SceneConfig

_STARTS = 32
_PER_CELL = 1.5  # a slanted surface passes through more cells than its area suggests
_NEIGHBOUR_POOL = 1.5


def draw_patches(
    keys: Array, densities: Array, config: SceneConfig, rng: np.random.Generator
) -> Array:
    """Indices [tokens, neighbours] of each patch's centre, and of Gaussians within its radius."""
    start = int(rng.integers(_STARTS)) % len(keys)
    if not config.patch_radius:  # the nearest Gaussians, however far they are
        pool = int(config.neighbours * _NEIGHBOUR_POOL)
        ranks = np.append(0, 1 + rng.permutation(pool - 1)[: config.neighbours - 1])
        return farthest_point_groups(keys, densities, start, config.tokens, pool)[:, ranks]

    pool = min(len(keys), 1 + int(_PER_CELL * np.pi * (config.patch_radius / config.cell) ** 2))
    nearest = farthest_point_groups(keys, densities, start, config.tokens, pool)
    offsets = keys[nearest, :3] - keys[nearest[:, :1], :3]
    within = (np.einsum("tki,tki->tk", offsets, offsets) <= config.patch_radius**2).sum(1)
    # One draw from each equal share of them, from near to far. A sparse patch repeats some.
    shares = (np.arange(config.neighbours) + rng.random(config.neighbours)) / config.neighbours
    shares[0] = 0
    return np.take_along_axis(nearest, (shares * within[:, None]).astype(int), 1)
