"""Correcting the depth images that RLBench's simulator draws.

Their principal point is stated half a pixel too far along both axes. The renderer `opengl` also has
a polygon offset, which pushes each surface back by its slope over half a pixel. On a table the two
cancel, so nothing looks wrong, but each camera sees every object about 5 mm off in a direction of
its own. `opengl3` has no such offset. No recording names its renderer, but the table tells: only
the right correction leaves it exactly level.
"""

import numpy as np

from maniegs.base.arrays import Array
from maniegs.data.observation import View
from maniegs.geometry.depth import has_reading, pixel_rays

_PIXELS = 0.5
_STEEPEST = 4.0  # pixel widths of depth from one pixel to the next; more is an edge
_LEVEL, _TABLE = 1e-4, 0.1  # metres of height, and the least share of pixels that lie within them


def corrected(view: View) -> View:
    intrinsics = np.array(view["intrinsics"], dtype=np.float64)
    intrinsics[:2, 2] -= _PIXELS
    inverse = 1 / np.where(has_reading(view["depth"]), view["depth"], np.nan)  # linear on a plane
    padded = np.pad(inverse, 1, constant_values=np.nan)
    down, across = abs(np.diff(padded[:, 1:-1], axis=0)), abs(np.diff(padded[1:-1], axis=1))
    # The smaller of two steps, since the larger may leap an object's edge.
    slopes = np.fmax(np.fmin(down[:-1], down[1:]), np.fmin(across[:, :-1], across[:, 1:]))
    slopes = np.minimum(np.nan_to_num(slopes), _STEEPEST * inverse / intrinsics[0, 0])
    view = view | {"depth": 1 / (inverse + _PIXELS * slopes), "intrinsics": intrinsics}
    rises = pixel_rays(intrinsics / [[4], [4], [1]], *inverse[::4, ::4].shape)
    rises = rises @ np.asarray(view["camera_to_world"])[2, :3]
    as_drawn, offset = (_level_share(rises * d[::4, ::4]) for d in (1 / inverse, view["depth"]))
    return view | {"depth": 1 / inverse} if as_drawn > max(2 * offset, _TABLE) else view


def _level_share(heights: Array) -> float:
    """The largest share of them that are all but equal."""
    known = np.sort(heights[np.isfinite(heights)])
    within = np.searchsorted(known, known + _LEVEL) - np.arange(len(known))
    return float(within.max(initial=0) / heights.size)
