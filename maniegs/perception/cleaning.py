"""Bringing any camera's image to one sampling density, with less noise and no stray readings."""

from functools import reduce

import numba
import numpy as np

from maniegs.base.arrays import Array
from maniegs.base.kernels import kernel
from maniegs.data.observation import View
from maniegs.geometry.depth import has_reading

_MAD_TO_SIGMA = 1.4826
_SAMPLES_A_SIDE = 5  # of a block; more would cost time and remove little more noise
_SAME_SURFACE = 3.0  # pixel widths of depth, which a surface at 72 degrees to the image spans
_NOISELESS = 1e-4  # of inverse depth, in 1/m


def cleaned(view: View, focal: float) -> View:
    """`view` with a focal length of about `focal` pixels, if it has more. Holes are NaN."""
    intrinsics = np.array(view["intrinsics"], dtype=np.float64)
    across, down = np.clip(
        np.round(intrinsics.diagonal()[:2] / focal), 1, view["depth"].shape[::-1]
    )
    grid = [[1 / across, 0, (1 / across - 1) / 2], [0, 1 / down, (1 / down - 1) / 2], [0, 0, 1]]
    intrinsics = np.array(grid) @ intrinsics
    slope = _SAME_SURFACE / intrinsics.diagonal()[:2].min()

    depth: Array = np.array(view["depth"], dtype=np.float32)
    depth[~has_reading(depth)] = np.nan
    rgb, depth = _pooled(np.array(view["rgb"], order="C"), depth, int(down), int(across), slope)
    if (noise := _noise(1 / depth)) > _NOISELESS:
        depth = 1 / _smoothed(1 / depth, 3 * noise)
    depth = np.where(_has_neighbour(depth, slope), depth, np.nan)
    return View(
        rgb=rgb, depth=depth, intrinsics=intrinsics, camera_to_world=view["camera_to_world"]
    )


@kernel(nogil=True)
def _pooled(rgb: Array, depth: Array, down: int, across: int, slope: float) -> tuple[Array, Array]:
    """Each block's mean over the surface that fills most of it, so that no edge is blurred.

    Flying pixels lie strung out between two surfaces. A block of those has no such surface.
    """
    height, width = depth.shape[0] // down, depth.shape[1] // across
    colours, depths = np.zeros((height, width, 3), np.uint8), np.full((height, width), np.nan)
    rows, columns = _spread_over(down), _spread_over(across)
    readings, total = np.empty(len(rows) * len(columns)), np.empty(4)
    for v in range(height):
        for u in range(width):
            count = 0
            for row in rows:
                for column in columns:
                    reading, slot = depth[v * down + row, u * across + column], count
                    if reading > 0:
                        while slot and readings[slot - 1] > reading:
                            readings[slot], slot = readings[slot - 1], slot - 1
                        readings[slot], count = reading, count + 1
            median, agreeing, total[:] = readings[max(0, count - 1) // 2], 0, 0
            for row in rows:
                for column in columns:
                    y, x = v * down + row, u * across + column
                    if not count or abs(depth[y, x] - median) < slope * median / 2:
                        agreeing += 1
                        total[3] += depth[y, x]
                        for channel in range(3):
                            total[channel] += rgb[y, x, channel]
            for channel in range(3):
                colours[v, u, channel] = round(total[channel] / max(1, agreeing))
            if count and 3 * agreeing >= count:
                depths[v, u] = total[3] / agreeing
    return colours, depths


@numba.njit
def _spread_over(side: int) -> Array:
    """Offsets within a block, symmetric about its middle."""
    count = min(side, _SAMPLES_A_SIDE - (side + 1) % 2)
    return ((np.arange(count) + 0.5) * side / count).astype(np.int64)


def _noise(inverse: Array) -> float:
    """The spread of inverse depth. On a plane it is linear, so what bends it is noise."""
    bends = np.abs(inverse[:, :-4] - 2 * inverse[:, 2:-2] + inverse[:, 4:])
    bends = bends[np.isfinite(bends)]
    return float(_MAD_TO_SIGMA * np.median(bends) / np.sqrt(6)) if bends.size else 0.0


@kernel(nogil=True)
def _smoothed(inverse: Array, tolerance: float) -> Array:
    """Averages opposite neighbours that agree with a pixel. That keeps slopes and edges."""
    height, width = inverse.shape
    smooth = np.empty_like(inverse)
    for v in range(height):
        for u in range(width):
            total, weight = inverse[v, u], 1
            for dv in range(min(2, v, height - 1 - v) + 1):
                reach = min(2, u, width - 1 - u)
                for du in range(-reach if dv else 1, reach + 1):
                    pair = (inverse[v + dv, u + du] + inverse[v - dv, u - du]) / 2
                    if abs(pair - inverse[v, u]) < tolerance:
                        total, weight = total + 2 * pair, weight + 2
            smooth[v, u] = total / weight
    return smooth


def _has_neighbour(depth: Array, slope: float) -> Array:
    """A speck or a flying pixel has none at about its depth. Even a thin stick has one."""
    padded, (height, width) = np.pad(depth, 1, constant_values=np.nan), depth.shape
    around = [padded[v : v + height, u : u + width] for v, u in np.ndindex(3, 3) if v * u != 1]
    nearest: Array = reduce(np.fmin, (np.abs(each - depth) for each in around))
    return nearest < slope * depth
