"""An arm that is described by Denavit-Hartenberg rows. With no rows, there is no arm."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from maniegs.base.arrays import Array
from maniegs.base.kernels import kernel
from maniegs.robots.kinematics import Link, link_frames
from maniegs.robots.reach import REACHED, Joints, nearest_joints

_STRETCH = 0.99  # of the links' lengths: solvers fail at an arm that is quite straight


@dataclass(frozen=True)
class DHArm:
    links: Sequence[Link]

    def frames(self, joints: Array) -> Array:
        return link_frames(self.links, joints)

    def covers(self, points: Array, joints: Array, margin: float = 0) -> Array:
        radii = np.array([link.radius + margin for link in self.links], dtype=np.float64)
        return _in_capsules(points, np.ascontiguousarray(self.frames(joints)[:, :3, 3]), radii)

    def within_reach(self, joints: Array, gripper: Array, target: Array) -> Array:
        """The rows hold no joint limits, which are left to a planner."""
        if not self.links:
            return target
        tool = np.linalg.inv(self.frames(joints)[-1]) @ gripper
        shorter = [replace(k, a=k.a * _STRETCH, d=k.d * _STRETCH) for k in self.links[1:]]
        frames_at = partial(link_frames, [self.links[0], *shorter])
        start = np.asarray(joints[: len(self.links)], dtype=np.float64)
        count, free = len(start), np.full(len(start), np.inf)
        axes, slides = np.eye(3)[[2] * count], np.zeros(count, bool)
        about_z = Joints(1 + np.arange(count), axes, slides, np.eye(count), -free, free)
        angles, error = nearest_joints(frames_at, about_z, tool, target, start)
        return target if error < REACHED else frames_at(angles)[-1] @ tool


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
