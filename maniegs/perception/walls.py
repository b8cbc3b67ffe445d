"""Walls: upright planes that are wider than furniture, and behind which nothing is seen."""

import numpy as np

from maniegs.base.arrays import Array

_BEARINGS = np.radians(np.arange(0, 360, 2))
_OUTWARDS = np.stack([np.cos(_BEARINGS), np.sin(_BEARINGS)], 1)
_POINTS = 1000
_THICKNESS = 0.035  # metres, for noise and for a skirting board
_PANEL = 0.05  # metres a side
_NARROWEST, _FEWEST_PANELS = 0.6, 24
_MOST_WALLS = 3


def on_walls(points: Array, raised: Array, eye: Array) -> Array:
    """Which of the points [N, 3] lie on a wall. Only those that are `raised` can make one."""
    found = np.zeros(len(points), dtype=bool)
    if not raised.any() or np.hypot(*np.ptp(points[raised, :2], axis=0)) < _NARROWEST:
        return found
    few = slice(None, None, len(points) // _POINTS + 1)
    reaches = _OUTWARDS @ points[few, :2].T
    rank = int(0.99 * (reaches.shape[1] - 1))  # `np.quantile` takes many times as long
    bounds = np.partition(reaches, rank)[:, rank]
    at_bound = np.abs(reaches.compress(raised[few], 1) - bounds[:, None]) < _THICKNESS
    # A cabinet may be the nearest thing that a camera sees. A wall is the farthest.
    at_bound &= (_OUTWARDS @ eye[:2] < bounds)[:, None]
    for _ in range(_MOST_WALLS):
        if not at_bound.any():
            break
        best = at_bound.sum(1).argmax()
        (x, y), on = _OUTWARDS[best], points[:, :2] @ _OUTWARDS[best] > bounds[best] - _THICKNESS
        wall = points[on & raised & ~found]
        along, up = np.floor(np.stack([wall[:, :2] @ [-y, x], wall[:, 2]]) / _PANEL)
        if len(set(along)) * _PANEL >= _NARROWEST and len(set(along + 1j * up)) >= _FEWEST_PANELS:
            found |= on
        at_bound &= ~at_bound[best]
    return found
