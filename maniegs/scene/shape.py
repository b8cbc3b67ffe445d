"""A rigid thing that can be looked for in a scene."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from maniegs.base.arrays import Array
from maniegs.geometry.registration import DistanceField

BAND = 0.02  # metres around a shape, in which seen points may be its own


@dataclass(frozen=True, eq=False)
class Shape:
    """Its points are in its own frame, which a placement turns about the vertical and shifts."""

    core: Array  # [N, 3]
    fringe: Array  # [M, 3]: what may continue the core, so that a cut does not pass for an edge

    @cached_property
    def probes(self) -> Array:
        """The points at which a scene is asked whether it shows the shape."""
        return self.core

    def encloses(self, points: Array) -> Array:
        """Which points, in its own frame, lie where it has something to say."""
        low, high = self.core.min(0) - BAND, self.core.max(0) + BAND
        return ((points > low) & (points < high)).all(1)

    @cached_property
    def radius(self) -> float:
        """About the vertical."""
        return float(np.linalg.norm(self.core[:, :2], axis=1).max())

    @property
    def field(self) -> DistanceField:
        return _field(self)


@lru_cache(32)  # each takes a few megabytes
def _field(shape: Shape) -> DistanceField:
    return DistanceField(np.concatenate([shape.core, shape.fringe]))
