"""Hiding what a camera a little to one side would not have seen."""

from dataclasses import replace

import numpy as np
import torch

from maniegs.world_model.frame import Frame

_SHIFT = 0.25  # metres that the eye moves at most, along each axis
_CELL = np.radians(0.45)  # wide enough that a surface sampled at 128x128 has no holes
_BEHIND = 0.03  # metres, so that a slanted surface does not hide itself


def occluded(frame: Frame, rng: np.random.Generator) -> Frame:
    """The frame's objects alone, less those hidden from a displaced eye.

    A handle that every demo shows may be behind its cabinet in the next scene.
    """
    rays = frame.objects.means.numpy() - (frame.eye.numpy() + rng.uniform(-_SHIFT, _SHIFT, 3))
    ranges = np.linalg.norm(rays, axis=1)
    azimuths, elevations = np.arctan2(rays[:, 1], rays[:, 0]), np.arcsin(rays[:, 2] / ranges)
    columns, rows = np.floor(np.stack([azimuths * np.cos(elevations.mean()), elevations]) / _CELL)
    _, cells = np.unique(columns + 1j * rows, return_inverse=True)
    nearest = np.full(len(ranges), np.inf)
    np.minimum.at(nearest, cells, ranges)
    seen = np.flatnonzero(ranges < nearest[cells] + _BEHIND)
    return replace(
        frame,
        cloud=frame.cloud.map(lambda tensor: tensor.index_select(0, torch.from_numpy(seen))),
        keys=frame.keys[seen],
        densities=frame.densities[seen],
    )
