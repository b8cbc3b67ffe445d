"""Rows that a logger got wrong: they leap away from the others, and back."""

import numpy as np
from scipy.ndimage import median_filter
from scipy.spatial.transform import Rotation

from maniegs.base.arrays import Array

_STEPS = 5  # times the usual step around it, by which a wild row stands out
_LEAP = 0.03  # metres
_LEVER = 0.05  # metres that a unit of change in an axis counts as


def wild_rows(values: Array, least: float) -> Array:
    """Which rows of `values` [T, n] stand out by over `least`, alone or two together."""
    if len(values) < 7:
        return np.zeros(len(values), bool)
    off = np.linalg.norm(values - median_filter(values, (5, 1), mode="mirror"), axis=1)
    steps = np.linalg.norm(np.diff(values, axis=0), axis=1)
    usual = median_filter(np.append(steps, steps[-2]), 11, mode="mirror")
    return off > np.maximum(least, _STEPS * usual)


def wild_poses(poses: Array) -> Array:
    """The same for poses [T, 7]."""
    axes = Rotation.from_quat(poses[:, 3:]).as_matrix().reshape(-1, 9)
    return wild_rows(np.hstack([poses[:, :3], _LEVER * axes]), _LEAP)
