"""A parallel gripper, as boxes in its own frame."""

from dataclasses import dataclass

import numpy as np

from maniegs.base.arrays import Array
from maniegs.geometry.box import Box
from maniegs.geometry.poses import transform_points


@dataclass(frozen=True)
class Gripper:
    hand: Box
    finger: Box | None  # with y outwards from each finger's position

    def covers(self, points: Array, pose: Array, opening: float) -> Array:
        """Which points [N, 3] are the gripper's, at `pose` and with each finger `opening` out."""
        own = transform_points(np.linalg.inv(pose), points)
        covered = self.hand.holds(own)
        if self.finger is not None:
            own[:, 1] = np.abs(own[:, 1]) - opening
            covered |= self.finger.holds(own)
        return covered

    def before_fingers(self, points: Array, pose: Array, opening: float, ahead: float) -> Array:
        """Which points the fingers would meet, if they went so far `ahead` from `pose`."""
        if self.finger is None:
            return np.zeros(len(points), dtype=bool)
        own = transform_points(np.linalg.inv(pose), points)
        own[:, 1] = np.abs(own[:, 1]) - opening
        return Box(self.finger.low, [*self.finger.high[:2], ahead]).holds(own)
