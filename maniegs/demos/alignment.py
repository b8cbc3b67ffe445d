"""Noticing colour that is not aligned to its depth: its edges lie elsewhere, all in one way."""

from collections.abc import Iterable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image
from scipy.ndimage import gaussian_filter, grey_closing

from maniegs.base.arrays import Array
from maniegs.data.episode import Episode
from maniegs.data.observation import View
from maniegs.geometry.depth import has_reading

_PIXELS_ACROSS = 160
_HOLE = 5  # pixels, at that width
_JUMP = 0.015  # of the inverse depth, by which an edge breaks a surface's slope
_CONTRAST = 60  # of 255: more makes no better edge
_FEWEST_EDGES, _MOST_EDGES = 100, 1000
_SCALES = 1.02 ** np.arange(-30, 31)
_SHIFT = 0.08  # of the width
_APART = 1.9  # pixels
_BETTER, _CLEAR = 1.3, 1.45  # times the agreement as the images are, and that by chance
_FRAMES = 4


def misaligned(episode: Episode, camera: str) -> str | None:
    """A sentence, if some of the camera's images show it."""
    frames = sorted(episode.views[camera])
    chosen = frames[:: -(-len(frames) // _FRAMES)]
    if not (share := colour_offset(episode.views[camera][frame]() for frame in chosen)):
        return None
    return (
        f"the colour of camera '{camera}' is not aligned to its depth: the edges of things lie "
        f"{share:.0%} of the image's width apart in the two"
    )


def colour_offset(views: Iterable[View]) -> float:
    """How far the colour's edges lie from the depth's, as a share of the width. 0 unless clear."""
    of_depth, of_colour = (np.concatenate(each) for each in zip(*map(_edges, views), strict=True))
    if len(found := np.argwhere(of_depth)) < _FEWEST_EDGES:
        return 0
    found = found[:: 1 + len(found) // _MOST_EDGES]
    size, chance = np.array(of_depth.shape[1:]), of_colour.mean()
    side, middle = 2 * round(_SHIFT * size[1]) + 1, (size - 1) / 2
    padded = np.pad(of_colour, [(0, 0), (side, side), (side, side)], constant_values=chance)
    windows = sliding_window_view(padded, (side, side), (1, 2))

    # The colour's change at the depth's edges, for each scale of the image and each shift.
    places = np.rint(middle + _SCALES[:, None, None] * (found[:, 1:] - middle)).astype(int)
    corners = (places + side - side // 2).clip(0, size + side)
    scores = np.array([windows[found[:, 0], *corner.T].mean(0) for corner in corners])
    scale, *shift = np.unravel_index(scores.argmax(), scores.shape)
    ways = places[scale] + np.subtract(shift, side // 2) - found[:, 1:]
    apart = float(np.median(np.linalg.norm(ways, axis=1)))
    as_they_are = scores[len(_SCALES) // 2, side // 2, side // 2]
    is_clear = scores.max() > max(_BETTER * as_they_are, _CLEAR * chance) and apart > _APART
    return apart / size[1] if is_clear else 0


def _edges(view: View) -> tuple[Array, Array]:
    """Of the depth and of the colour, each [2, H, W]: along columns, and along rows."""
    step = max(1, round(view["depth"].shape[1] / _PIXELS_ACROSS))
    depth = view["depth"][step // 2 :: step, step // 2 :: step]
    rgb = np.array(Image.fromarray(view["rgb"]).reduce(step), float)
    rgb = rgb[: depth.shape[0], : depth.shape[1]]
    inverse = 1 / np.where(has_reading(depth), depth, np.inf)
    # A narrow hole is mostly a shadow beside an edge, and lies on what is behind.
    inverse = np.where(inverse > 0, inverse, grey_closing(inverse, _HOLE))
    inverse[inverse == 0] = np.nan
    of_depth, of_colour = np.zeros((2, 2, *depth.shape), np.float32)
    for axis in (0, 1):
        steps = np.abs(np.diff(inverse, axis=axis, append=np.nan))
        beside = np.array([np.roll(steps, way, axis) for way in (-2, -1, 1, 2)])
        is_peak = (steps >= beside).all(0)
        slope = np.maximum(beside[[0, 3]].max(0), _HOLE * np.median(np.nan_to_num(steps)))
        of_depth[axis] = is_peak & (steps - slope > _JUMP * inverse)
        change = np.diff(rgb, axis=axis, append=rgb.take([-1], axis))
        change = np.linalg.norm(change, axis=-1).clip(max=_CONTRAST)
        # An edge stands out from what is around it, and a texture does not.
        of_colour[axis] = gaussian_filter(change, 0.6) - gaussian_filter(change, 3) + change.mean()
    return of_depth, of_colour
