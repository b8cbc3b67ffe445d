"""From a depth image to points and back, in OpenCV's conventions."""

import numpy as np

from maniegs.base.arrays import Array
from maniegs.geometry.poses import transform_points


def pixel_rays(intrinsics: Array, height: int, width: int) -> Array:
    """Each pixel's ray [H, W, 3] in the camera's frame, scaled to z = 1."""
    pixels = np.ones((3, height, width))
    pixels[0], pixels[1] = np.arange(width), np.arange(height)[:, None]
    inverse = np.linalg.inv(np.asarray(intrinsics, dtype=np.float64))
    return (inverse @ pixels.reshape(3, -1)).T.reshape(height, width, 3)


def has_reading(depth: Array) -> Array:
    return np.isfinite(depth) & (depth > 0)


def unproject(depth: Array, intrinsics: Array) -> Array:
    """Points [H, W, 3] in the camera's frame; NaN where depth has no reading."""
    metres = np.where(has_reading(depth), depth, np.nan)
    return pixel_rays(intrinsics, *depth.shape) * metres[..., None]


def project(points: Array, intrinsics: Array, camera_to_world: Array) -> Array:
    """The pixels [N, 2] of points [N, 3] in the world; NaN for those behind the camera."""
    rays = transform_points(np.linalg.inv(camera_to_world), points) @ intrinsics.T
    return rays[:, :2] / np.where(rays[:, 2:] > 0, rays[:, 2:], np.nan)
