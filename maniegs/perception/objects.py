"""Telling objects from the table that they stand on, by height and by colour."""

import numpy as np
from scipy import ndimage

from maniegs.base.arrays import Array

_TILES = 50  # into which the table is cut
_WIDESPREAD = 0.3  # the share of the tiles that must hold a colour for it to be the table's
_BIN = 0.625  # of the contrast; a colour also counts in the bins around its own
_SHARP = 2.0  # contrasts from one pixel to the next, at the edge of a mark
_SMALLEST_MARK = 6e-4  # square metres
_DARK = 50  # of 255
_SMALLEST_BUMP = 4  # pixels
_AROUND = np.ones((3, 3), dtype=bool)


def unlike_table(rgb: Array, places: Array, flat: Array, contrast: float) -> Array:
    """Which pixels [H, W] have a colour that the table has in few places or none.

    However a cloth is patterned, its colours come again all over it. A mark's colour does not.
    `places` [H, W, 2] are level coordinates, and the `flat` pixels are those at the table's height.
    """
    if not flat.any():
        return np.ones(flat.shape, dtype=bool)
    bins = int(np.clip(1 / (_BIN * contrast + 1e-9), 1, 32))
    colours = (rgb.astype(np.int32) * bins >> 8) @ np.array([bins**2, bins, 1], np.int32)
    x, y = places[..., 0][flat], places[..., 1][flat]
    side = np.sqrt(12 * x.std() * y.std() / _TILES) + 1e-6
    _, tiles = np.unique(np.floor(x / side) + 2**26 * np.floor(y / side), return_inverse=True)
    held = np.zeros((bins, bins, bins, tiles.max() + 1), dtype=bool)
    held.reshape(bins**3, -1)[colours[flat], tiles] = True
    for axis in range(3):
        along = held.swapaxes(0, axis)
        before = along.copy()
        along[1:] |= before[:-1]
        along[:-1] |= before[1:]
    return (held.mean(-1) < _WIDESPREAD).take(colours)


def standing_objects(heights: Array, unlike: Array, free: Array) -> Array:
    """Which `free` pixels rise from the table. `heights` are in units of the table's margin.

    Another colour counts as half a margin. A low or tiny bump of the table's colour is noise.
    """
    evidence = np.where(free, heights + 0.5 * unlike, 0)
    bumps, count = ndimage.label(evidence > 1, _AROUND)

    def pixels(chosen: Array) -> Array:
        return np.bincount(bumps[chosen], minlength=count + 1)

    real = (pixels(evidence > 2) >= _SMALLEST_BUMP) | (pixels(unlike & (heights > 1)) > 0)
    return real[bumps] & (bumps > 0)


def is_vivid(rgb: Array) -> Array:
    red, green, blue = np.moveaxis(rgb, -1, 0)
    most, least = np.maximum(np.maximum(red, green), blue), np.minimum(np.minimum(red, green), blue)
    return (most > _DARK) & (least < most // 4)


def flat_marks(rgb: Array, unlike: Array, flat: Array, areas: Array, contrast: float) -> Array:
    """Which `flat` pixels show a mark: a spot of another colour, with some width and sharp edges.

    The halo around an object has no width, and glare and shade have soft edges.
    """
    spots = unlike & flat
    wide = ndimage.binary_dilation(ndimage.binary_erosion(spots, _AROUND), _AROUND, 2, spots)
    labels, count = ndimage.label(wide, _AROUND)
    table, colours = flat & ~unlike, rgb / 255
    steps, borders = np.zeros((2, count + 1))
    for axis, shift in ((0, 2), (0, -2), (1, 2), (1, -2)):
        border = wide & np.roll(table, shift, axis)
        step = np.linalg.norm(colours[border] - np.roll(colours, shift, axis)[border], axis=-1)
        steps += np.bincount(labels[border], step, count + 1)
        borders += np.bincount(labels[border], minlength=count + 1)
    large = np.bincount(labels[wide], areas[wide], count + 1) >= _SMALLEST_MARK
    return (large & (steps > _SHARP * contrast * borders))[labels]
