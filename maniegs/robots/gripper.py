"""A parallel gripper, as boxes in its own frame."""

from dataclasses import dataclass

import numpy as np

from maniegs.base.arrays import Array
from maniegs.geometry.box import Box
from maniegs.geometry.poses import transform_points

_HOLDING_ROOM = 0.08  # metres around the fingertips


@dataclass(frozen=True)
class Gripper:
    hand: Box
    finger: Box | None  # with y outwards from each finger's position
    fixed_finger: float | None = None  # the y of one that does not move

    def covers(self, points: Array, pose: Array, opening: float) -> Array:
        """Which points [N, 3] are the gripper's, at `pose` and with each finger `opening` out."""
        own = transform_points(np.linalg.inv(pose), points)
        covered = self.hand.holds(own)
        if self.finger is not None:
            covered |= self.finger.holds(self._from_fingers(own, opening))
        return covered

    def before_fingers(self, points: Array, pose: Array, opening: float, ahead: float) -> Array:
        """Which points the fingers would meet, if they went so far `ahead` from `pose`."""
        if self.finger is None:
            return np.zeros(len(points), dtype=bool)
        own = self._from_fingers(transform_points(np.linalg.inv(pose), points), opening)
        return Box(self.finger.low, [*self.finger.high[:2], ahead]).holds(own)

    def before_palm(self, points: Array, pose: Array) -> Array:
        """Where a held thing lies. A last link with a fixed finger has a box that reaches there."""
        x, y, z = transform_points(np.linalg.inv(pose), points).T
        return (z > self.hand.high[2]) & (np.maximum(np.hypot(x, y), z) < _HOLDING_ROOM)

    def middle(self, opening: float) -> float:
        """The y between the fingers."""
        fixed = self.fixed_finger
        return 0.0 if fixed is None else fixed + (opening if fixed <= 0 else -opening)

    def _from_fingers(self, own: Array, opening: float) -> Array:
        """With y outwards from the nearer finger."""
        assert self.finger
        across, own = own[:, 1] - self.middle(opening), own.copy()
        own[:, 1] = np.abs(across) - opening
        if self.fixed_finger is not None:  # the other may be hinged, and then leans in to its root
            lean = (2 * opening * own[:, 2] / self.finger.low[2]).clip(0)
            moving = across * (1 if self.fixed_finger <= 0 else -1) - opening
            on_it = (moving + lean > self.finger.low[1]) & (moving < 0)
            own[on_it, 1] = 0
        return own
