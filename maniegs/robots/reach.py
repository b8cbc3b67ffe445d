"""The joint positions that bring a serial arm's tool nearest to a pose. Obstacles are ignored."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from maniegs.base.arrays import Array

REACHED = 1e-3  # metres of error

_LEVER = 0.1  # metres that a unit of error in an axis counts as: a slight tilt beats a shift
_WEIGHTS = np.array([_LEVER, _LEVER, _LEVER, 1])
_CROSS = np.cross(np.eye(3)[:, None], np.eye(3))


class Joints(NamedTuple):
    """M joints move, driven by J positions."""

    frames: Array  # [M], the frame of the arm that each one moves first
    axes: Array  # [M, 3], in that frame
    slides: Array  # [M], whether it slides along its axis; else it turns about it
    coupling: Array  # [M, J], how far each one moves with each position
    low: Array  # [J], limits
    high: Array


def nearest_joints(
    frames_at: Callable[[Array], Array], joints: Joints, tool: Array, target: Array, start: Array
) -> tuple[Array, float]:
    """The best positions that can be found from `start`, and the error that remains.

    `tool` is a pose [4, 4] in the arm's last frame, and `target` one in its first.
    """
    # The slopes are asked for where the errors just were.
    frames_of = lru_cache(1)(lambda positions: frames_at(np.array(positions)))

    def errors(positions: Array) -> Array:
        return ((frames_of(tuple(positions))[-1] @ tool - target)[:3] * _WEIGHTS).ravel()

    def slopes(positions: Array) -> Array:
        """A joint turns the tool's axes and swings its position, or else shifts it."""
        frames = frames_of(tuple(positions))
        moved = frames[joints.frames, :3]
        axes = np.einsum("nij,nj->ni", moved[..., :3], joints.axes)
        levers = np.repeat((frames[-1] @ tool)[None, :3], len(moved), 0)
        levers[..., 3] -= moved[..., 3]
        turned = np.einsum("kij,ni,njc->kcn", _CROSS, axes, levers * _WEIGHTS)
        shifted = axes.T[:, None] * np.eye(4)[3, :, None]
        return np.where(joints.slides, shifted, turned).reshape(-1, len(moved)) @ joints.coupling

    def stop_once_reached(positions: Array) -> None:
        if np.linalg.norm(errors(positions)) < REACHED:
            raise StopIteration

    bounds = joints.low, joints.high
    nearest = least_squares(
        errors, start, slopes, bounds, ftol=1e-3, gtol=1e-6, max_nfev=60, callback=stop_once_reached
    )
    return nearest.x, float(np.linalg.norm(nearest.fun))
