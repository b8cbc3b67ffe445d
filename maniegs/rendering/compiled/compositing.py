"""Blending splats from front to back, and its gradient, in bands of rows that threads share out.

A band's column fills a vector register, so its pixels are worked on at once. Each band sums its own
gradients: results do not depend on the threads.
"""

import math
from typing import Any

import numba
import numpy as np

from maniegs.base.arrays import Array
from maniegs.base.kernels import kernel
from maniegs.rendering.compiled.lanes import WIDTH as ROWS
from maniegs.rendering.compiled.lanes import load, store, total, where
from maniegs.rendering.conventions import MAX_ALPHA, MIN_ALPHA, MIN_TRANSMITTANCE

Column = Any  # the `Lanes` of a band's rows, which exist only in compiled code

_TAYLOR = tuple(16.0**-power / math.factorial(power) for power in range(9, -1, -1))


@kernel()
def sort_into_bands(boxes: Array, order: Array, images: int, height: int) -> tuple[Array, Array]:
    """The splats of band b, in the given order, are `members[starts[b] : starts[b + 1]]`."""
    per_image = -(-height // ROWS)
    counts = np.zeros(images * per_image + 1, np.int64)
    for splat in range(len(boxes)):
        for band in range(*_bands_of(boxes, splat, per_image)):
            counts[band + 1] += 1
    starts = np.cumsum(counts)
    members, free = np.empty(starts[-1], np.int64), starts.copy()
    for splat in order:
        for band in range(*_bands_of(boxes, splat, per_image)):
            members[free[band]] = splat
            free[band] += 1
    return starts, members


@numba.njit(inline="always")
def _bands_of(boxes: Array, splat: int, per_image: int) -> tuple[int, int]:
    first = boxes[splat, 0] * per_image
    return first + boxes[splat, 3] // ROWS, first + (boxes[splat, 4] + ROWS - 1) // ROWS


@numba.njit(inline="always")
def band_of(job: int, bands: int, images: int) -> tuple[int, int, int]:
    """A job's band, image and top row. Even bands come first, to share busy rows among threads."""
    job, evens = int(np.int64(job)), (bands + 1) // 2
    band = 2 * job if job < evens else 2 * (job - evens) + 1
    image, row = divmod(band, bands // images)
    return band, image, row * ROWS


@kernel(parallel=True)
def blend(
    shapes: Array, values: Array, boxes: Array, blended: Array, starts: Array, members: Array
) -> None:
    """Fills `blended` [images, C, H, W]."""
    for job in numba.prange(len(starts) - 1):
        band, image, top = band_of(job, len(starts) - 1, len(blended))
        own = members[starts[band] : starts[band + 1]]
        _blend_band(shapes, values, boxes, own, top, blended[image, :, top : top + ROWS])


@kernel(parallel=True)
def blend_backward(
    shapes: Array,
    values: Array,
    boxes: Array,
    blended: Array,
    upstream: Array,
    starts: Array,
    members: Array,
) -> Array:
    """The gradients [splats, 6 + C] of `shapes` and `values`, side by side."""
    by_member = np.zeros((len(members), 6 + values.shape[1]), values.dtype)
    for job in numba.prange(len(starts) - 1):
        band, image, top = band_of(job, len(starts) - 1, len(blended))
        own, rows = slice(starts[band], starts[band + 1]), slice(top, top + ROWS)
        images = _by_columns(blended[image, :, rows]), _by_columns(upstream[image, :, rows])
        _band_backward(shapes, values, boxes, members[own], top, *images, by_member[own])
    return _summed(by_member, members, len(shapes))


@numba.njit(error_model="numpy")
def _blend_band(
    shapes: Array, values: Array, boxes: Array, members: Array, top: int, blended: Array
) -> None:
    real, (channels, height, width) = values.dtype, blended.shape
    light, sums = np.ones((width, ROWS), real), np.zeros((width, channels, ROWS), real)
    rows = load(np.arange(top, top + ROWS).astype(real), 0)
    for splat in members:
        shape = _shape_of(shapes, splat, rows)
        for column in range(boxes[splat, 1], boxes[splat, 2]):
            weight = _stopped(light, column, _alpha(shape, column))
            for channel in range(channels):
                at = column * channels + channel
                store(sums, at, load(sums, at) + values[splat, channel] * weight)
    for channel, row in np.ndindex(channels, height):
        for column in range(width):
            blended[channel, row, column] = sums[column, channel, row]


@numba.njit(error_model="numpy")
def _band_backward(
    shapes: Array,
    values: Array,
    boxes: Array,
    members: Array,
    top: int,
    blended: Array,
    upstream: Array,
    gradients: Array,
) -> None:
    """Replays the forward pass. A splat's alpha dims all behind it: the total less what is done."""
    real, (width, channels, _) = values.dtype, upstream.shape
    behind, used = _totals(blended, upstream)
    light, by_values = np.ones((width, ROWS), real), np.zeros((channels, ROWS), real)
    rows = load(np.arange(top, top + ROWS).astype(real), 0)
    zero = rows * 0
    for member, splat in enumerate(members):
        shape, left, right = _shape_of(shapes, splat, rows), boxes[splat, 1], boxes[splat, 2]
        centre, dy, xx, xy, yy, _ = shape
        # The moments of the exponent's gradient about the splat's centre, along each row.
        sums = firsts = seconds = zero
        for column in range(left, right):
            alpha = _alpha(shape, column)
            weight, own = _stopped(light, column, alpha), zero
            for channel in range(used):
                pull = load(upstream, column * channels + channel)
                own += values[splat, channel] * pull
                store(by_values, channel, load(by_values, channel) + weight * pull)
            rest = load(behind, column) - weight * own
            store(behind, column, rest)
            free = (alpha < MAX_ALPHA) & (weight > 0)
            slope, dx = where(free, weight * own - alpha / (1 - alpha) * rest, 0), column - centre
            sums, firsts, seconds = sums + slope, firsts + slope * dx, seconds + slope * dx * dx
        gradients[member, 0] = total(xx * firsts + xy * sums * dy)
        gradients[member, 1] = total(xy * firsts + yy * sums * dy)
        gradients[member, 2] = total(-0.5 * seconds)
        gradients[member, 3] = -total(firsts * dy)
        gradients[member, 4] = total(-0.5 * sums * dy * dy)
        gradients[member, 5] = total(sums) / shapes[splat, 5]
        for channel in range(used):
            gradients[member, 6 + channel] = total(load(by_values, channel))
            store(by_values, channel, zero)


@numba.njit
def _totals(blended: Array, upstream: Array) -> tuple[Array, int]:
    """Each pixel's dot product, and the channels in use: most losses ignore alpha and depth."""
    (width, channels, _), used = upstream.shape, 0
    totals = np.zeros((width, ROWS), blended.dtype)
    for channel in range(channels):
        for column in range(width):
            at = column * channels + channel
            pull = load(upstream, at)
            store(totals, column, load(totals, column) + load(blended, at) * pull)
            if used <= channel and total(where(pull < 0, -pull, pull)) != 0:
                used = channel + 1
    return totals, used


@numba.njit(inline="always")
def _shape_of(shapes: Array, splat: int, rows: Column) -> tuple[Column, ...]:
    """The centre's x, the rows' offsets from it, the inverse covariance, and the opacity."""
    centre = rows * 0 + shapes[splat, 0], rows - shapes[splat, 1]
    return (*centre, shapes[splat, 2], shapes[splat, 3], shapes[splat, 4], shapes[splat, 5])


@numba.njit(inline="always")
def _alpha(shape: tuple[Column, ...], column: int) -> Column:
    centre, dy, xx, xy, yy, opacity = shape
    dx = column - centre
    alpha = opacity * _exponential(-0.5 * dy * dy * yy - dx * (0.5 * dx * xx + dy * xy))
    return where(alpha >= MIN_ALPHA, where(alpha < MAX_ALPHA, alpha, MAX_ALPHA), 0)


@numba.njit(inline="always")
def _exponential(exponent: Column) -> Column:
    """A polynomial, which is right to 1e-10 in alpha's range."""
    bounded = where(exponent > -16, exponent, -16)
    # Terms in pairs, as in Estrin's scheme, since each operation waits for the one before it.
    square, power = bounded * bounded, bounded * _TAYLOR[0] + _TAYLOR[1]
    for index in range(2, len(_TAYLOR), 2):
        power = power * square + (bounded * _TAYLOR[index] + _TAYLOR[index + 1])
    for _ in range(4):
        power *= power
    return power


@numba.njit(inline="always")
def _stopped(light: Array, column: int, alpha: Column) -> Column:
    """Dims a column's light, and returns what the splat took of it. An ended pixel has none."""
    stopped = load(light, column) * alpha
    passed = load(light, column) - stopped
    store(light, column, where(passed > MIN_TRANSMITTANCE, passed, 0))
    return where(passed > MIN_TRANSMITTANCE, stopped, 0)


@numba.njit
def _by_columns(band: Array) -> Array:
    """[C, rows, W] -> [W, C, ROWS], with zeros below the image's last row."""
    columns = np.zeros((band.shape[2], len(band), ROWS), band.dtype)
    for channel, row in np.ndindex(band.shape[:2]):
        for column in range(len(columns)):
            columns[column, channel, row] = band[channel, row, column]
    return columns


@numba.njit
def _summed(by_member: Array, members: Array, splats: int) -> Array:
    sums = np.zeros((splats, by_member.shape[1]), by_member.dtype)
    for member, splat in enumerate(members):
        for column in range(by_member.shape[1]):
            sums[splat, column] += by_member[member, column]
    return sums
