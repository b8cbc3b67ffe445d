"""Gaussians straight from an RGB-D image: a flat one on each pixel's piece of surface."""

import numpy as np
import torch

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError
from maniegs.gaussians import harmonics
from maniegs.gaussians.record import Gaussians
from maniegs.geometry.camera import Camera
from maniegs.geometry.depth import has_reading, unproject
from maniegs.geometry.rigid import matrix_to_wxyz

_SPREAD_PIXELS = 0.3  # the renderer's own blur closes the gaps
_THICKNESS = 0.2  # as a share of the spread
_MAX_STRETCH = 4.0  # on surfaces seen edge-on, where normals are unreliable
_OPACITY = 0.95


def gaussians_from_rgbd(rgb: Array, depth: Array, camera: Camera) -> Gaussians:
    """One Gaussian for each pixel with a depth reading, row by row, in the world's frame.

    `rgb` is uint8 [H, W, 3] and `depth` metres [H, W]. A Gaussian's third axis is the surface's
    normal, on the camera's side.
    """
    if depth.shape != (camera.height, camera.width) or rgb.shape != (*depth.shape, 3):
        raise InputError(
            f"rgb {list(rgb.shape)} and depth {list(depth.shape)} do not fit a camera "
            f"of {camera.height}x{camera.width} pixels"
        )
    grid = unproject(depth, camera.intrinsics.numpy(force=True))
    return pixel_gaussians(rgb, grid, camera, np.flatnonzero(has_reading(depth)))


def pixel_gaussians(rgb: Array, grid: Array, camera: Camera, pixels: Array) -> Gaussians:
    """The Gaussians of chosen `pixels`, indices into the flattened `grid` of `unproject`."""
    intrinsics = camera.intrinsics.numpy(force=True)
    rows, columns = np.divmod(pixels, camera.width)
    points = grid[rows, columns]
    to_camera = _unit(-points)

    padded = np.pad(grid, ((1, 1), (1, 1), (0, 0)), constant_values=np.nan)
    down = _tangent(padded[rows, columns + 1], points, padded[rows + 2, columns + 1])
    across = _tangent(padded[rows + 1, columns], points, padded[rows + 1, columns + 2])
    normals = np.cross(down, across)
    normals = _unit(np.where(np.isfinite(normals), normals, to_camera))
    facing = (normals * to_camera).sum(-1)

    # The nudge picks an axis where the surface faces the camera and any would do.
    level = _unit(np.cross(normals, to_camera + np.array([1e-4, 0, 0])))
    axes = np.stack([np.cross(level, normals), level, normals], -1)
    stretch = 1 / np.maximum(facing, 1 / _MAX_STRETCH)
    shape = np.stack([stretch, np.ones_like(stretch), np.full_like(stretch, _THICKNESS)], -1)
    spread = _SPREAD_PIXELS * points[:, 2:] / np.sqrt(intrinsics[0, 0] * intrinsics[1, 1])

    in_camera = Gaussians(
        means=torch.tensor(points),
        quats=matrix_to_wxyz(torch.tensor(axes)),
        scales=torch.tensor(spread * shape),
        opacities=torch.full((len(points),), _OPACITY),
        sh=harmonics.from_rgb(torch.tensor(rgb[rows, columns] / 255)),
    )
    pose = camera.camera_to_world
    return in_camera.transformed(pose[:3, :3], pose[:3, 3]).to(torch.float32)


def _tangent(before: Array, points: Array, after: Array) -> Array:
    """The shorter of the steps to the two neighbours: the longer may leap an object's edge."""
    steps = np.stack([points - before, after - points])
    lengths = np.nan_to_num(np.linalg.norm(steps, axis=-1), nan=np.inf)
    return steps[lengths.argmin(0), np.arange(len(points))]


def _unit(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
