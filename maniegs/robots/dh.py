"""An arm that is described by Denavit-Hartenberg rows. With no rows, there is no arm."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from maniegs.base.arrays import Array
from maniegs.base.kernels import kernel
from maniegs.geometry.poses import matrix_to_pose
from maniegs.robots.chain import ChainArm, ChainLink
from maniegs.robots.kinematics import Link, link_frames
from maniegs.robots.reach import FIRM, Slack, Walk

_SOLID = 0.45  # of a radius
_STRETCH = 0.99  # of the links' lengths: solvers fail at an arm that is quite straight


@dataclass(frozen=True)
class DHArm:
    links: Sequence[Link]

    @property
    def is_short(self) -> bool:
        return 0 < len(self.links) < 6

    def frames(self, joints: Array) -> Array:
        return link_frames(self.links, joints)

    def covers(self, points: Array, joints: Array, margin: float = 0) -> Array:
        radii = np.array([link.radius + margin for link in self.links], dtype=np.float64)
        return _in_capsules(points, np.ascontiguousarray(self.frames(joints)[:, :3, 3]), radii)

    def meets(self, points: Array, joints: Array) -> Array:
        radii = np.array([_SOLID * link.radius for link in self.links], dtype=np.float64)
        return _in_capsules(points, np.ascontiguousarray(self.frames(joints)[:, :3, 3]), radii)

    def within_reach(
        self, joints: Array, gripper: Array, target: Array, slack: Slack = FIRM
    ) -> Array:
        if not self.links:
            return target
        shorter = [replace(k, a=k.a * _STRETCH, d=k.d * _STRETCH) for k in self.links[1:]]
        chain, count = _chain((self.links[0], *shorter), len(joints)), len(self.links)
        tool = np.linalg.inv(self.frames(joints)[-1]) @ gripper
        return chain.within_reach(
            joints[:count], chain.frames(joints[:count])[-1] @ tool, target, slack
        )

    def walk(self, joints: Array, gripper: Array, poses: Array) -> Walk:
        return _chain(tuple(self.links), len(joints)).walk(
            joints[: len(self.links)], gripper, poses
        )


@lru_cache(8)
def _chain(rows: tuple[Link, ...], joints: int) -> ChainArm:
    """The same arm, as a URDF would have it."""
    return ChainArm(
        [
            ChainLink(
                f"row {n + 1}",
                matrix_to_pose(link_frames([row], np.zeros(1))[-1]).tolist(),
                "revolute" if n < joints else "fixed",
                [0, 0, 1],
                row.limits,
                [],
            )
            for n, row in enumerate(rows)
        ]
    )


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
