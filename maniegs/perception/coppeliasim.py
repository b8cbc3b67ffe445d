"""Correcting the depth images that RLBench's simulator draws.

Their principal point is stated half a pixel too far along both axes. OpenGL's polygon offset also
pushes each surface back by its slope over half a pixel. On a table the two cancel, so nothing looks
wrong, but each camera sees every object about 5 mm off in a direction of its own.
"""

import numpy as np

from maniegs.data.observation import View
from maniegs.geometry.depth import has_reading

_PIXELS = 0.5
_STEEPEST = 4.0  # pixel widths of depth from one pixel to the next; more is an edge


def corrected(view: View) -> View:
    intrinsics = np.array(view["intrinsics"], dtype=np.float64)
    intrinsics[:2, 2] -= _PIXELS
    inverse = 1 / np.where(has_reading(view["depth"]), view["depth"], np.nan)  # linear on a plane
    padded = np.pad(inverse, 1, constant_values=np.nan)
    down, across = abs(np.diff(padded[:, 1:-1], axis=0)), abs(np.diff(padded[1:-1], axis=1))
    # The smaller of two steps, since the larger may leap an object's edge.
    slopes = np.fmax(np.fmin(down[:-1], down[1:]), np.fmin(across[:, :-1], across[:, 1:]))
    slopes = np.minimum(np.nan_to_num(slopes), _STEEPEST * inverse / intrinsics[0, 0])
    return view | {"depth": 1 / (inverse + _PIXELS * slopes), "intrinsics": intrinsics}
