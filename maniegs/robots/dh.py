"""An arm that is described by Denavit-Hartenberg rows. With no rows, there is no arm."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from maniegs.base.arrays import Array
from maniegs.base.kernels import kernel
from maniegs.robots.kinematics import Link, link_frames
from maniegs.robots.reach import within_reach


@dataclass(frozen=True)
class DHArm:
    links: Sequence[Link]

    def frames(self, joints: Array) -> Array:
        return link_frames(self.links, joints)

    def covers(self, points: Array, joints: Array) -> Array:
        radii = np.array([link.radius for link in self.links], dtype=np.float64)
        return _in_capsules(points, np.ascontiguousarray(self.frames(joints)[:, :3, 3]), radii)

    def within_reach(self, joints: Array, gripper: Array, target: Array) -> Array:
        return within_reach(self.links, joints, gripper, target) if self.links else target


@kernel()
def _in_capsules(points: Array, ends: Array, radii: Array) -> Array:
    inside = np.zeros(len(points), np.bool_)
    for link, radius in enumerate(radii):
        (x, y, z), (u, v, w) = ends[link], ends[link + 1] - ends[link]
        length = max(u * u + v * v + w * w, 1e-12)
        for point in range(len(points)):
            a, b, c = points[point, 0] - x, points[point, 1] - y, points[point, 2] - z
            along = min(max((a * u + b * v + c * w) / length, 0), 1)
            gap = (a - along * u) ** 2 + (b - along * v) ** 2 + (c - along * w) ** 2
            inside[point] |= gap < radius**2
    return inside
