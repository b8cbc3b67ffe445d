"""The nearest pose that a serial arm can take. Joint limits and obstacles are left to a planner."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import least_squares

from maniegs.base.arrays import Array
from maniegs.robots.kinematics import Link, link_frames

_STRETCH = 0.99  # of the links' lengths: solvers fail at an arm that is quite straight
_LEVER = 0.1  # metres that a unit of error in an axis counts as: a slight tilt beats a shift
_WEIGHTS = np.array([_LEVER, _LEVER, _LEVER, 1])
_CROSS = np.cross(np.eye(3)[:, None], np.eye(3))
_REACHED = 1e-3  # metres


def within_reach(
    links: Sequence[Link], joint_positions: Array, gripper: Array, target: Array
) -> Array:
    """`target`, or the pose nearest to it. `gripper` is the pose at `joint_positions`.

    Poses are [4, 4], in the base's frame.
    """
    tool = np.linalg.inv(link_frames(links, joint_positions)[-1]) @ gripper
    shorter = [links[0], *(replace(k, a=k.a * _STRETCH, d=k.d * _STRETCH) for k in links[1:])]

    def pose(angles: Array) -> Array:
        return link_frames(shorter, angles)[-1] @ tool

    def errors(angles: Array) -> Array:
        return ((pose(angles) - target)[:3] * _WEIGHTS).ravel()

    def slopes(angles: Array) -> Array:
        """Each joint turns the tool's axes, and swings its position, about the joint's z."""
        frames = link_frames(shorter, angles)
        joints = frames[1 : len(angles) + 1, :3]
        levers = np.repeat((frames[-1] @ tool)[None, :3], len(joints), 0)
        levers[..., 3] -= joints[..., 3]
        turned = np.einsum("kij,ni,njc->kcn", _CROSS, joints[..., 2], levers * _WEIGHTS)
        return turned.reshape(-1, len(joints))

    start = np.asarray(joint_positions[: len(links)], dtype=np.float64)
    nearest = least_squares(errors, start, slopes, ftol=1e-3, gtol=1e-6, max_nfev=60)
    return target if np.linalg.norm(nearest.fun) < _REACHED else pose(nearest.x)
