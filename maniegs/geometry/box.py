"""A box along the axes of its frame."""

from typing import NamedTuple

from maniegs.base.arrays import Array


class Box(NamedTuple):
    low: list[float]
    high: list[float]

    def holds(self, points: Array) -> Array:
        """Which of the points [N, 3] are inside. NaN is outside."""
        x, y, z = ((at >= a) & (at <= b) for at, a, b in zip(points.T, *self, strict=True))
        return x & y & z
