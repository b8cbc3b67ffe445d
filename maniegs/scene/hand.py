"""The gripper in a scene: where it is, and whether it is open, empty or holding."""

from dataclasses import dataclass

import numpy as np

from maniegs.base.arrays import Array

# Lengths are metres.
_SHUT = 0.002  # of a finger's position: fingers so close together hold nothing
_PAD_HALF_WIDTH, _PAD_DEPTH, _PAD_MARGIN = 0.014, 0.03, 0.006


@dataclass(frozen=True, eq=False)
class Hand:
    pose: Array  # [4, 4], in the base's frame
    is_open: bool
    opening: float  # from the middle to each finger

    @property
    def tip(self) -> Array:
        return self.pose[:3, 3]

    @property
    def is_holding(self) -> bool:
        return not self.is_open and self.opening > _SHUT

    def local(self, points: Array) -> Array:
        return (points - self.tip) @ self.pose[:3, :3]

    def between_fingers(self, points: Array) -> Array:
        x, y, z = self.local(points).T
        inside = (abs(x) < _PAD_HALF_WIDTH) & (abs(y) < self.opening + _PAD_MARGIN)
        return inside & (z > -_PAD_DEPTH) & (z < _PAD_MARGIN)

    def closed_on(self, points: Array) -> "Hand":
        """The fingers stop at half the width of what is seen between them."""
        across = self.local(points[self.between_fingers(points)])[:, 1]
        width = float(np.ptp(across)) if len(across) else 0.0
        return Hand(self.pose, False, min(self.opening, width / 2))
