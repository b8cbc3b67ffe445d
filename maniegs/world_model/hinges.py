"""Things that the demos swung about a hinge, and how far such a thing follows the gripper."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from maniegs.base.arrays import Array
from maniegs.geometry.poses import rigid_matrix, transform_points
from maniegs.geometry.sampling import within
from maniegs.scene.hand import Hand

# Lengths are metres.
_MATCH, _TINT_METRES = 0.018, 0.08
_RECOGNISED = 0.6  # the share of a leaf that must be seen again
_STRIDES = 60


@dataclass(frozen=True, eq=False)
class Hinge:
    """In the frame of the gripper that holds its leaf, or else in the base's."""

    anchor: Array  # [3], on its axis
    axis: Array  # [3]
    leaf: Array  # [N, 6]: the places and tints of what swings

    def moved(self, motion: Array) -> "Hinge":
        leaf = np.hstack([transform_points(motion, self.leaf[:, :3]), self.leaf[:, 3:]])
        return Hinge(transform_points(motion, self.anchor), motion[:3, :3] @ self.axis, leaf)

    def swing(self, start: Array, target: Array, slack: float) -> tuple[Array, bool]:
        """The leaf's motion [4, 4] as its handle is pulled straight; and whether the grip holds."""
        arm, ways = (self._radial(p) for p in (start, np.linspace(start, target, _STRIDES)))
        angles = np.arctan2(np.cross(arm, ways) @ self.axis, ways @ arm)
        turns = Rotation.from_rotvec(angles[:, None] * self.axis)
        handles = self.anchor + turns.apply(start - self.anchor)
        strained = np.linalg.norm(handles - np.linspace(start, target, _STRIDES), axis=1) > slack
        turn = turns[int(strained.argmax()) if strained.any() else -1].as_matrix()
        return rigid_matrix(turn, self.anchor - turn @ self.anchor), not strained.any()

    def _radial(self, points: Array) -> Array:
        offsets = points - self.anchor
        return offsets - (offsets @ self.axis)[..., None] * self.axis


def held_hinge(
    hinges: Sequence[Hinge], hand: Hand, points: Array, tints: Array
) -> tuple[Hinge, Array] | None:
    """The one whose leaf the hand has as a demo's did, in the base's frame; and its Gaussians."""
    if not (hinges and len(points) and hand.is_holding):
        return None
    tree, scale = KDTree(np.hstack([points, _TINT_METRES * tints])), np.repeat([1, _TINT_METRES], 3)
    placed = [each.moved(hand.pose) for each in hinges]
    gaps = [tree.query(each.leaf * scale, distance_upper_bound=_MATCH)[0] for each in placed]
    shares = np.array([np.isfinite(each).mean() for each in gaps])
    if shares.max() < _RECOGNISED:
        return None
    alike = [
        each.leaf[:, :3] for each, share in zip(placed, shares, strict=True) if share >= _RECOGNISED
    ]
    return placed[shares.argmax()], within(points, np.concatenate(alike), _MATCH)
