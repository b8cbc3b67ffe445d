"""Vectors as tuples, which compiled code keeps in registers."""

import numba
import numpy as np

from maniegs.base.arrays import Array

Vector = tuple[float, float, float]


@numba.njit
def vector(row: Array) -> Vector:
    return np.float64(row[0]), np.float64(row[1]), np.float64(row[2])


@numba.njit
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@numba.njit
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@numba.njit
def times(a: Vector, b: Vector) -> Vector:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


@numba.njit
def mix(s: float, a: Vector, t: float, b: Vector) -> Vector:
    """s a + t b"""
    return s * a[0] + t * b[0], s * a[1] + t * b[1], s * a[2] + t * b[2]


@numba.njit(error_model="numpy")
def turned(w: float, axis: Vector, a: Vector) -> Vector:
    """By the quaternion (w, axis), of any length. With -w, it turns back."""
    swing, gain = cross(axis, a), 2 / (w * w + dot(axis, axis))
    return mix(1.0, a, gain, mix(w, swing, 1.0, cross(axis, swing)))
