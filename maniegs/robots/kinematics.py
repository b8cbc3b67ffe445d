"""Where a serial arm's links are, from its joint angles."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, repeat
from math import cos, radians, sin

import numpy as np

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError


@dataclass(frozen=True)
class Link:
    """One row of a modified Denavit-Hartenberg table, and the capsule that encloses the link."""

    a: float
    d: float
    alpha_deg: float
    radius: float
    joint_offset: float = 0.0  # radians added to the reported angle
    limits: list[float] | None = field(default=None, hash=False)  # of the reported angle

    def __post_init__(self) -> None:
        if (ends := self.limits) is not None and not (len(ends) == 2 and ends[0] < ends[1]):
            raise InputError("scene.arm: limits must be the lowest and the highest angle")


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
