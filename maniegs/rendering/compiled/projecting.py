"""The arithmetic of `rendering.projection` in one pass over the Gaussians, and its gradient."""

import math
from typing import NamedTuple

import numba
import numpy as np

from maniegs.base.arrays import Array
from maniegs.base.kernels import kernel
from maniegs.rendering.conventions import BLUR, FRUSTUM_MARGIN, MIN_ALPHA, NEAR_PLANE

Vector = tuple[float, float, float]  # compiled code keeps a tuple in registers


class _Lens(NamedTuple):
    """One axis of an image."""

    direction: Vector  # in the world
    focal: float
    principal: float
    pixels: int


class _Eye(NamedTuple):
    origin: Vector
    forward: Vector
    across: _Lens
    down: _Lens


class _Sight(NamedTuple):
    """A Gaussian along one axis of an image."""

    slope: float
    clamped: bool
    jacobian: Vector  # pixels a metre, in the Gaussian's own axes


@kernel(parallel=True, error_model="numpy")
def project(
    means: Array,
    quats: Array,
    scales: Array,
    opacities: Array,
    intrinsics: Array,
    to_world: Array,
    size: tuple[int, int, int],
) -> tuple[Array, Array, Array]:
    """Shapes, depths and boxes as in `Splats`, for rows of Gaussians. Unseen ones get no box."""
    shapes, depths = np.zeros((len(means), 6), means.dtype), np.zeros((len(means), 1), means.dtype)
    boxes, count = np.zeros((len(means), 5), np.int64), len(means) // max(size[0], 1)
    for image in range(size[0]):
        for row in numba.prange(image * count, (image + 1) * count):
            eye = _eye(intrinsics[image], to_world[image], size)
            w, axis = np.float64(quats[row, 0]), vector(quats[row, 1:])
            depth, u, v = _seen(eye, vector(means[row]), w, axis)
            xx, xy, yy, determinant = _covariance(u, v, vector(scales[row]))
            reach = 2 * math.log(opacities[row] / MIN_ALPHA)
            x, left, right = _span(eye.across, u.slope, reach * xx)
            y, top, bottom = _span(eye.down, v.slope, reach * yy)
            if depth > NEAR_PLANE and left < right and top < bottom and math.isfinite(determinant):
                conic = yy / determinant, -xy / determinant, xx / determinant
                shapes[row], depths[row, 0] = (x, y, *conic, np.float64(opacities[row])), depth
                boxes[row] = image, int(left), int(right), int(top), int(bottom)
    return shapes, depths, boxes


@kernel(parallel=True, error_model="numpy")
def project_backward(
    means: Array,
    quats: Array,
    scales: Array,
    boxes: Array,
    by_shapes: Array,
    by_depths: Array,
    intrinsics: Array,
    to_world: Array,
    size: tuple[int, int, int],
) -> tuple[Array, Array, Array]:
    """The gradients of the means, quaternions and scales."""
    by_means, by_quats = np.zeros_like(means), np.zeros_like(quats)
    by_scales = np.zeros_like(scales)
    for row in numba.prange(len(means)):
        if boxes[row, 2] == 0:
            continue
        eye = _eye(intrinsics[boxes[row, 0]], to_world[boxes[row, 0]], size)
        w, axis, scale = np.float64(quats[row, 0]), vector(quats[row, 1:]), vector(scales[row])
        depth, across, down = _seen(eye, vector(means[row]), w, axis)
        by_xx, by_xy, by_yy = _by_covariance(across, down, scale, vector(by_shapes[row, 2:]))

        u, v = across.jacobian, down.jacobian
        pull_u, pull_v = mix(2 * by_xx, u, by_xy, v), mix(by_xy, u, 2 * by_yy, v)
        by_scales[row] = times(scale, mix(1.0, times(u, pull_u), 1.0, times(v, pull_v)))
        by_u, by_v = times(times(scale, scale), pull_u), times(times(scale, scale), pull_v)

        torque = mix(1.0, cross(by_u, u), 1.0, cross(by_v, v))
        gain = 2 / (w * w + dot(axis, axis))
        by_quats[row] = -gain * dot(axis, torque), *mix(gain * w, torque, gain, cross(axis, torque))

        ahead = turned(-w, axis, eye.forward)
        by_x = _by_slope(eye.across, across, by_shapes[row, 0], dot(by_u, ahead) / depth) / depth
        by_y = _by_slope(eye.down, down, by_shapes[row, 1], dot(by_v, ahead) / depth) / depth
        by_z = by_depths[row, 0] - (dot(by_u, u) + dot(by_v, v)) / depth
        by_z -= by_x * across.slope + by_y * down.slope
        sideways = mix(by_x, eye.across.direction, by_y, eye.down.direction)
        by_means[row] = mix(1.0, sideways, by_z, eye.forward)
    return by_means, by_quats, by_scales


@numba.njit(inline="always")
def _eye(intrinsics: Array, to_world: Array, size: tuple[int, int, int]) -> _Eye:
    across = _Lens(vector(to_world[:, 0]), intrinsics[0, 0], intrinsics[0, 2], size[2])
    down = _Lens(vector(to_world[:, 1]), intrinsics[1, 1], intrinsics[1, 2], size[1])
    return _Eye(vector(to_world[:, 3]), vector(to_world[:, 2]), across, down)


@numba.njit(error_model="numpy")
def _seen(eye: _Eye, mean: Vector, w: float, axis: Vector) -> tuple[float, _Sight, _Sight]:
    ray = mix(1.0, mean, -1.0, eye.origin)
    depth = dot(ray, eye.forward)
    across = _sight(eye.across, eye.forward, ray, depth, w, axis)
    return depth, across, _sight(eye.down, eye.forward, ray, depth, w, axis)


@numba.njit(error_model="numpy")
def _sight(
    lens: _Lens, forward: Vector, ray: Vector, depth: float, w: float, axis: Vector
) -> _Sight:
    slope, zoom = dot(ray, lens.direction) / depth, lens.focal / depth
    low = (-FRUSTUM_MARGIN * lens.pixels - 0.5 - lens.principal) / lens.focal
    bounded = min(max(slope, low), low + (1 + 2 * FRUSTUM_MARGIN) * lens.pixels / lens.focal)
    jacobian = mix(zoom, lens.direction, -zoom * bounded, forward)
    return _Sight(slope, bounded != slope, turned(-w, axis, jacobian))


@numba.njit
def _covariance(across: _Sight, down: _Sight, scale: Vector) -> tuple[float, float, float, float]:
    """xx, xy, yy and the determinant."""
    u, v = times(across.jacobian, scale), times(down.jacobian, scale)
    xx, xy, yy = dot(u, u) + BLUR, dot(u, v), dot(v, v) + BLUR
    return xx, xy, yy, np.maximum(xx * yy - xy * xy, BLUR**2)


@numba.njit
def _span(lens: _Lens, slope: float, squared_radius: float) -> tuple[float, float, float]:
    """The centre, the first pixel and the one past the last. NaN if the splat is too faint."""
    centre, radius = slope * lens.focal + lens.principal, np.sqrt(squared_radius)
    first, stop = np.ceil(centre - radius), np.floor(centre + radius) + 1
    return centre, np.maximum(first, 0), np.minimum(stop, lens.pixels)


@numba.njit(error_model="numpy")
def _by_covariance(across: _Sight, down: _Sight, scale: Vector, by_conic: Vector) -> Vector:
    xx, xy, yy, determinant = _covariance(across, down, scale)
    by_determinant = -dot(by_conic, (yy, -xy, xx)) / determinant**2
    direct = by_conic[2], -by_conic[1], by_conic[0]
    return mix(1 / determinant, direct, by_determinant, (yy, -2 * xy, xx))


@numba.njit
def _by_slope(lens: _Lens, sight: _Sight, by_centre: float, by_lean: float) -> float:
    return lens.focal * (by_centre - (0 if sight.clamped else by_lean))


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
