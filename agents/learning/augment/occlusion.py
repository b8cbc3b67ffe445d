"""Hiding what cameras a little to one side would not have seen."""

from dataclasses import replace
from math import radians

import numpy as np

from maniegs.base.arrays import Array
from maniegs.perception.frame import Frame

_SHIFT = 0.25  # metres that the eye moves at most, along each axis
_CELL = radians(0.45)  # wide enough that a surface sampled at 128x128 has no holes
_BEHIND = 0.03  # metres, so that a slanted surface does not hide itself


def occluded(frame: Frame, rng: np.random.Generator) -> Frame:
    """The frame's objects alone, less those that no camera would see if each were displaced.

    A handle that every demo shows may be behind its cabinet in the next scene.
    """
    points = frame.cloud.gaussians.means.numpy()[: len(frame.keys)].T.copy()
    eyes = frame.eyes.numpy() + rng.uniform(-_SHIFT, _SHIFT, frame.eyes.shape)
    seen = np.flatnonzero(
        np.any([_in_front(points - eye[:, None]) for eye in eyes.astype("f4")], 0)
    )
    return replace(
        frame,
        cloud=frame.cloud.rows(seen),
        keys=frame.keys.take(seen, 0),
        densities=frame.densities[seen],
    )


def _in_front(rays: Array) -> Array:
    x, y, z = rays
    ranges = np.sqrt(x * x + y * y + z * z)
    azimuths, elevations = np.arctan2(y, x), np.arcsin(z / ranges)
    columns, rows = np.floor(np.stack([azimuths * np.cos(elevations.mean()), elevations]) / _CELL)
    cells = ((columns - columns.min()) * (np.ptp(rows) + 1) + rows - rows.min()).astype(int)
    nearest = np.full(cells.max() + 1, np.inf, ranges.dtype)
    np.minimum.at(nearest, cells, ranges)
    return ranges < nearest[cells] + _BEHIND
