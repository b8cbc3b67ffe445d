"""Poses in NumPy, as they enter and leave: x, y, z, qx, qy, qz, qw, or 4x4 matrices."""

from functools import lru_cache

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from maniegs.base.arrays import Array


def rigid_matrix(rotation: Array, translation: Array) -> Array:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = rotation, translation
    return matrix


def pose_to_matrix(pose: Array) -> Array:
    pose = np.array(pose, dtype=np.float64)
    return rigid_matrix(_rotation(*pose[3:]), pose[:3])


@lru_cache(16)  # one observation's two poses are asked for a dozen times
def _rotation(*xyzw: float) -> Array:
    return Rotation.from_quat(xyzw).as_matrix()


def matrix_to_pose(matrix: Array) -> Array:
    return np.concatenate([matrix[:3, 3], Rotation.from_matrix(matrix[:3, :3]).as_quat()])


def turn_between(pose: Array, other: Array) -> float:
    """The angle between the axes of two poses [4, 4], in radians."""
    return float(np.arccos(np.clip((np.sum(pose[:3, :3] * other[:3, :3]) - 1) / 2, -1, 1)))


def yaw_between(rotation: Array, wanted: Array) -> tuple[float, float]:
    """The turn about the vertical that brings `rotation` nearest to `wanted`, and the tilt left."""
    turn = wanted @ rotation.T
    yaw = np.arctan2(turn[1, 0] - turn[0, 1], turn[0, 0] + turn[1, 1])
    return float(yaw), float(np.arccos(turn[2, 2].clip(-1, 1)))


def poses_through(poses: Array, strides: int) -> Array:
    """So many even strides from each of the poses [N, 4, 4] to the next, without the first."""
    times, own = np.arange(1, strides * (len(poses) - 1) + 1) / strides, np.arange(len(poses))
    between = np.tile(np.eye(4), (len(times), 1, 1))
    between[:, :3, :3] = Slerp(own, Rotation.from_matrix(poses[:, :3, :3]))(times).as_matrix()
    between[:, :3, 3] = np.transpose([np.interp(times, own, each) for each in poses[:, :3, 3].T])
    return between


def transform_points(matrix: Array, points: Array) -> Array:
    """Each coordinate's values end up side by side, which speeds up this and most later work."""
    rows = matrix[:3, :3] @ np.reshape(points, (-1, 3)).T + matrix[:3, 3:]
    return rows.T.reshape(np.shape(points))
