"""Where a serial arm's links are, from its joint angles."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from maniegs.geometry.poses import Array, rigid_matrix


@dataclass(frozen=True)
class Link:
    """One row of a modified Denavit-Hartenberg table, and the capsule that encloses the link."""

    a: float
    d: float
    alpha_deg: float
    radius: float
    joint_offset: float = 0.0  # radians added to the reported angle


def link_ends(links: Sequence[Link], joint_positions: Array) -> Array:
    """The base's origin and each link's far end [L + 1, 3]. Links past the last joint are fixed."""
    angles = np.pad(joint_positions, (0, max(0, len(links) - len(joint_positions))))
    frame = np.eye(4)
    ends = [frame[:3, 3]]
    for link, angle in zip(links, angles, strict=False):
        turns = [np.radians(link.alpha_deg), angle + link.joint_offset]
        rotation = Rotation.from_euler("XZ", turns).as_matrix()
        frame = frame @ rigid_matrix(rotation, [link.a, 0, 0] + link.d * rotation[:, 2])
        ends.append(frame[:3, 3])
    return np.array(ends)


def on_arm(points: Array, links: Sequence[Link], joint_positions: Array) -> Array:
    """Which points [N, 3], in the base's frame, lie inside a link's capsule."""
    ends = link_ends(links, joint_positions)
    inside = np.zeros(len(points), dtype=bool)
    for link, start, axis in zip(links, ends, np.diff(ends, axis=0), strict=False):
        offsets = points - start
        along = np.clip(offsets @ axis / max(axis @ axis, 1e-12), 0, 1)
        offsets -= along[:, None] * axis
        inside |= np.einsum("ni,ni->n", offsets, offsets) < link.radius**2
    return inside
