"""The arithmetic of `rendering.projection` in one pass over the Gaussians, and its gradient.

The Gaussians are taken in groups, so a `float` that belongs to one stands for the group's `Lanes`.
"""

import math
from typing import NamedTuple

import numba
import numpy as np

from maniegs.base.arrays import Array
from maniegs.base.kernels import kernel
from maniegs.rendering.compiled.lanes import WIDTH, gather, pick, where
from maniegs.rendering.conventions import BLUR, FRUSTUM_MARGIN, MIN_ALPHA, NEAR_PLANE

Vector = tuple[float, float, float]  # compiled code keeps a tuple in registers
_inlined = numba.njit(forceinline=True, error_model="numpy", fastmath={"arcp", "contract"})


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
    within: bool  # the frustum's margin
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
    boxes = np.zeros((len(means), 5), np.int64)
    count = len(means) // max(size[0], 1)
    for job in numba.prange(size[0] * -(-count // WIDTH)):
        image, first, rows = _rows_of(job, count)
        eye, w, axis = _eye(intrinsics[image], to_world[image], size), *_quaternions(quats, first)
        distances, u, v = _seen(eye, _vectors(means, first), w, axis)
        xx, xy, yy, determinant = _covariance(u, v, _vectors(scales, first))
        conics = yy / determinant, -xy / determinant, xx / determinant
        for lane in range(rows):
            row, depth = first + lane, pick(distances, lane)
            reach = 2 * math.log(opacities[row] / MIN_ALPHA)
            x, left, right = _span(eye.across, pick(u.slope, lane), reach * pick(xx, lane))
            y, top, bottom = _span(eye.down, pick(v.slope, lane), reach * pick(yy, lane))
            sound = math.isfinite(pick(determinant, lane))
            if sound and depth > NEAR_PLANE and left < right and top < bottom:
                _put(shapes, row, (x, y, *_picked(conics, lane), np.float64(opacities[row])))
                _put(boxes, row, (image, int(left), int(right), int(top), int(bottom)))
                depths[row, 0] = depth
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
    count = len(means) // max(size[0], 1)
    for job in numba.prange(size[0] * -(-count // WIDTH)):
        image, first, rows = _rows_of(job, count)
        eye, w, axis = _eye(intrinsics[image], to_world[image], size), *_quaternions(quats, first)
        depth, across, down = _seen(eye, _vectors(means, first), w, axis)
        scale, by_conic = _vectors(scales, first), _vectors(by_shapes, first, 2)
        by_xx, by_xy, by_yy = _by_covariance(across, down, scale, by_conic)

        u, v = across.jacobian, down.jacobian
        pull_u, pull_v = mix(2 * by_xx, u, by_xy, v), mix(by_xy, u, 2 * by_yy, v)
        by_scale = times(scale, mix(1.0, times(u, pull_u), 1.0, times(v, pull_v)))
        by_u, by_v = times(times(scale, scale), pull_u), times(times(scale, scale), pull_v)

        torque = mix(1.0, cross(by_u, u), 1.0, cross(by_v, v))
        gain = 2 / (w * w + dot(axis, axis))
        by_w, by_axis = gain * dot(axis, torque), mix(gain * w, torque, gain, cross(axis, torque))

        ahead, nearness = turned(-w, axis, eye.forward), 1 / depth
        leans = dot(by_u, ahead) * nearness, dot(by_v, ahead) * nearness
        by_x = _by_slope(eye.across, across, gather(by_shapes, first, 0), leans[0]) * nearness
        by_y = _by_slope(eye.down, down, gather(by_shapes, first, 1), leans[1]) * nearness
        by_z = gather(by_depths, first, 0) - (dot(by_u, u) + dot(by_v, v)) * nearness
        by_z -= by_x * across.slope + by_y * down.slope
        sideways = mix(by_x, eye.across.direction, by_y, eye.down.direction)
        by_mean = mix(1.0, sideways, by_z, eye.forward)
        for lane in range(rows):
            if boxes[first + lane, 2]:
                _put(by_means, first + lane, _picked(by_mean, lane))
                _put(by_quats, first + lane, (-pick(by_w, lane), *_picked(by_axis, lane)))
                _put(by_scales, first + lane, _picked(by_scale, lane))
    return by_means, by_quats, by_scales


@_inlined
def _rows_of(job: int, count: int) -> tuple[int, int, int]:
    """A job's image, first row and number of rows, with `count` Gaussians to an image."""
    image, group = divmod(int(np.int64(job)), -(-count // WIDTH))
    return image, image * count + group * WIDTH, min(WIDTH, count - group * WIDTH)


@_inlined
def _vectors(table: Array, first: int, x: int = 0) -> Vector:
    return gather(table, first, x), gather(table, first, x + 1), gather(table, first, x + 2)


@_inlined
def _quaternions(quats: Array, first: int) -> tuple[float, Vector]:
    return gather(quats, first, 0), _vectors(quats, first, 1)


@_inlined
def _picked(vectors: Vector, lane: int) -> Vector:
    return pick(vectors[0], lane), pick(vectors[1], lane), pick(vectors[2], lane)


@_inlined
def _eye(intrinsics: Array, to_world: Array, size: tuple[int, int, int]) -> _Eye:
    across = _Lens(vector(to_world[:, 0]), intrinsics[0, 0], intrinsics[0, 2], size[2])
    down = _Lens(vector(to_world[:, 1]), intrinsics[1, 1], intrinsics[1, 2], size[1])
    return _Eye(vector(to_world[:, 3]), vector(to_world[:, 2]), across, down)


@_inlined
def _seen(eye: _Eye, mean: Vector, w: float, axis: Vector) -> tuple[float, _Sight, _Sight]:
    ray = mix(1.0, mean, -1.0, eye.origin)
    depth = dot(ray, eye.forward)
    across = _sight(eye.across, eye.forward, ray, depth, w, axis)
    return depth, across, _sight(eye.down, eye.forward, ray, depth, w, axis)


@_inlined
def _sight(
    lens: _Lens, forward: Vector, ray: Vector, depth: float, w: float, axis: Vector
) -> _Sight:
    slope, zoom = dot(ray, lens.direction) / depth, lens.focal / depth
    low = (-FRUSTUM_MARGIN * lens.pixels - 0.5 - lens.principal) / lens.focal
    high = low + (1 + 2 * FRUSTUM_MARGIN) * lens.pixels / lens.focal
    bounded = where(slope < low, low, where(slope > high, high, slope))
    jacobian = mix(zoom, lens.direction, -zoom * bounded, forward)
    return _Sight(slope, (slope >= low) & (high >= slope), turned(-w, axis, jacobian))


@_inlined
def _covariance(across: _Sight, down: _Sight, scale: Vector) -> tuple[float, float, float, float]:
    """xx, xy, yy and the determinant."""
    u, v = times(across.jacobian, scale), times(down.jacobian, scale)
    xx, xy, yy = dot(u, u) + BLUR, dot(u, v), dot(v, v) + BLUR
    determinant = xx * yy - xy * xy
    return xx, xy, yy, where(determinant < BLUR**2, BLUR**2, determinant)


@_inlined
def _span(lens: _Lens, slope: float, squared_radius: float) -> tuple[float, float, float]:
    """The centre, the first pixel and the one past the last. NaN if the splat is too faint."""
    centre, radius = slope * lens.focal + lens.principal, np.sqrt(squared_radius)
    first, stop = np.ceil(centre - radius), np.floor(centre + radius) + 1
    return centre, np.maximum(first, 0), np.minimum(stop, lens.pixels)


@_inlined
def _by_covariance(across: _Sight, down: _Sight, scale: Vector, by_conic: Vector) -> Vector:
    xx, xy, yy, determinant = _covariance(across, down, scale)
    by_determinant = -dot(by_conic, (yy, -xy, xx)) / (determinant * determinant)
    direct = by_conic[2], -by_conic[1], by_conic[0]
    return mix(1 / determinant, direct, by_determinant, (yy, -2 * xy, xx))


@_inlined
def _by_slope(lens: _Lens, sight: _Sight, by_centre: float, by_lean: float) -> float:
    return lens.focal * (by_centre - where(sight.within, by_lean, 0))


@_inlined
def _put(table: Array, row: int, numbers: tuple[float, ...]) -> None:
    """Several times as fast as assigning to the row."""
    for column, number in enumerate(numbers):
        table[row, column] = number


@_inlined
def vector(row: Array) -> Vector:
    return np.float64(row[0]), np.float64(row[1]), np.float64(row[2])


@_inlined
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@_inlined
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@_inlined
def times(a: Vector, b: Vector) -> Vector:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


@_inlined
def mix(s: float, a: Vector, t: float, b: Vector) -> Vector:
    """s a + t b"""
    return s * a[0] + t * b[0], s * a[1] + t * b[1], s * a[2] + t * b[2]


@_inlined
def turned(w: float, axis: Vector, a: Vector) -> Vector:
    """By the quaternion (w, axis), of any length. With -w, it turns back."""
    swing, gain = cross(axis, a), 2 / (w * w + dot(axis, axis))
    return mix(1.0, a, gain, mix(w, swing, 1.0, cross(axis, swing)))
