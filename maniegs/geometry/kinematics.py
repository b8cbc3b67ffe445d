"""Where a serial arm's links are, from its joint angles."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from math import cos, radians, sin

import numba
import numpy as np

from maniegs.geometry.poses import Array


@dataclass(frozen=True)
class Link:
    """One row of a modified Denavit-Hartenberg table, and the capsule that encloses the link."""

    a: float
    d: float
    alpha_deg: float
    radius: float
    joint_offset: float = 0.0  # radians added to the reported angle


def link_frames(links: Sequence[Link], joint_positions: Array) -> Array:
    """The base's frame and each link's [L + 1, 4, 4]. Links past the last joint are fixed."""
    frames = [np.eye(4)]
    for link, angle in zip(links, chain(joint_positions, repeat(0.0)), strict=False):
        twist, turn = radians(link.alpha_deg), angle + link.joint_offset
        ca, sa, c, s = cos(twist), sin(twist), cos(turn), sin(turn)
        step = [
            [c, -s, 0, link.a],
            [ca * s, ca * c, -sa, -sa * link.d],
            [sa * s, sa * c, ca, ca * link.d],
            [0, 0, 0, 1],
        ]
        frames.append(frames[-1] @ np.array(step))
    return np.array(frames)


def link_ends(links: Sequence[Link], joint_positions: Array) -> Array:
    """The base's origin and each link's far end [L + 1, 3]."""
    return link_frames(links, joint_positions)[:, :3, 3]


def on_arm(points: Array, links: Sequence[Link], joint_positions: Array) -> Array:
    """Which points [N, 3], in the base's frame, lie inside a link's capsule."""
    radii = np.array([link.radius for link in links], dtype=np.float64)
    return _in_capsules(points, np.ascontiguousarray(link_ends(links, joint_positions)), radii)


@numba.njit(cache=True)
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
