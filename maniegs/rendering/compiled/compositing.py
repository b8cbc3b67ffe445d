"""Blending splats from front to back, and its gradient, in bands of rows that threads share out.

A band's pixels are stored column by column, so a splat covers one run of them, and the loops over
that run vectorise. Each band sums its own gradients: results do not depend on the threads.
"""

import math
from typing import Any

import numba
import numpy as np

from maniegs.base.arrays import Array
from maniegs.base.kernels import kernel
from maniegs.rendering.conventions import MAX_ALPHA, MIN_ALPHA, MIN_TRANSMITTANCE

ROWS = 8  # a column of a band fills a vector register
_FAINTEST, _STRONGEST = math.log(MIN_ALPHA), math.log(MAX_ALPHA)
_TAYLOR = tuple(16.0**-power / math.factorial(power) for power in range(9, -1, -1))
_FAST: dict[str, Any] = {"fastmath": {"contract", "reassoc", "nsz", "nnan"}, "error_model": "numpy"}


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


@numba.njit(**_FAST)
def _blend_band(
    shapes: Array, values: Array, boxes: Array, members: Array, top: int, blended: Array
) -> None:
    real, (channels, rows, width) = values.dtype.type, blended.shape
    light, weights = np.ones(width * ROWS, real), np.empty(width * ROWS, real)
    sums = np.zeros((channels, width * ROWS), real)
    for splat in members:
        shape, run = _shape_of(shapes, splat, top), _run_of(boxes, splat)
        for pixel in run:
            alpha = _alpha(_exponent(shape, pixel, real)[0], real)
            light[pixel], weights[pixel] = _dimmed(light[pixel], alpha, real)
        for channel in range(channels):
            value = values[splat, channel]
            for pixel in run:
                sums[channel, pixel] += value * weights[pixel]
    for channel, row, column in np.ndindex(channels, rows, width):
        blended[channel, row, column] = sums[channel, column * ROWS + row]


@numba.njit(**_FAST)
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
    real, behind = values.dtype.type, (blended * upstream).sum(0)
    light, weights, odds, own = np.ones((4, len(behind)), real)
    for member, splat in enumerate(members):
        shape, run = _shape_of(shapes, splat, top), _run_of(boxes, splat)
        for pixel in run:
            exponent = _exponent(shape, pixel, real)[0]
            alpha = _alpha(exponent, real)
            light[pixel], weights[pixel] = _dimmed(light[pixel], alpha, real)
            free = (exponent < real(_STRONGEST)) & (weights[pixel] > 0)
            odds[pixel], own[pixel] = alpha / (real(1) - alpha) if free else real(0), 0
        for channel in range(len(upstream)):
            value, by_value = values[splat, channel], real(0)
            for pixel in run:
                own[pixel] += value * upstream[channel, pixel]
                by_value += weights[pixel] * upstream[channel, pixel]
            gradients[member, 6 + channel] = by_value
        # The moments of the exponent's gradient about the splat's centre.
        total = x = y = xx = xy = yy = real(0)
        for pixel in run:
            _, dx, dy = _exponent(shape, pixel, real)
            direct = weights[pixel] * own[pixel]
            behind[pixel] -= direct
            slope = direct - odds[pixel] * behind[pixel] if odds[pixel] > 0 else real(0)
            total, x, y = total + slope, x + slope * dx, y + slope * dy
            xx, xy, yy = xx + slope * dx * dx, xy + slope * dx * dy, yy + slope * dy * dy
        gradients[member, 0] = shape[2] * x + shape[3] * y
        gradients[member, 1] = shape[3] * x + shape[4] * y
        gradients[member, 2], gradients[member, 3], gradients[member, 4] = -xx / 2, -xy, -yy / 2
        gradients[member, 5] = total / shapes[splat, 5]


@numba.njit(inline="always")
def _shape_of(shapes: Array, splat: int, top: int) -> tuple[float, ...]:
    """The centre within the band, the inverse covariance, and the logarithm of the opacity."""
    centre = shapes[splat, 0], shapes[splat, 1] - shapes.dtype.type(top)
    return (*centre, shapes[splat, 2], shapes[splat, 3], shapes[splat, 4], np.log(shapes[splat, 5]))


@numba.njit(inline="always")
def _run_of(boxes: Array, splat: int) -> range:
    """Unsigned, which spares each access the check for a negative index."""
    return range(np.uint64(boxes[splat, 1] * ROWS), np.uint64(boxes[splat, 2] * ROWS))


@numba.njit(**_FAST)
def _exponent(shape: tuple[float, ...], pixel: int, real: Any) -> tuple[float, float, float]:
    """The logarithm of alpha before its limits, and the pixel's offset from the centre."""
    x, y, xx, xy, yy, peak = shape
    column, row = np.int32(pixel // np.uint64(ROWS)), np.int32(pixel % np.uint64(ROWS))
    dx, dy = real(column) - x, real(row) - y
    return peak - real(0.5) * (xx * dx * dx + yy * dy * dy) - xy * dx * dy, dx, dy


@numba.njit(**_FAST)
def _alpha(exponent: float, real: Any) -> float:
    """The exponential as a polynomial, which vectorises. It is right to 1e-10 in alpha's range."""
    bounded, power = min(max(exponent, real(_FAINTEST)), real(_STRONGEST)), real(0)
    for coefficient in _TAYLOR:
        power = power * bounded + real(coefficient)
    for _ in range(4):
        power *= power
    return power if exponent >= real(_FAINTEST) else real(0)


@numba.njit(**_FAST)
def _dimmed(light: float, alpha: float, real: Any) -> tuple[float, float]:
    """The light that passes a splat, and that which it stops. An ended pixel has neither."""
    passed = light - light * alpha
    return (passed, light * alpha) if passed > real(MIN_TRANSMITTANCE) else (real(0), real(0))


@numba.njit
def _by_columns(band: Array) -> Array:
    """[C, rows, W] -> [C, W * ROWS], with zeros below the image's last row."""
    columns = np.zeros((len(band), band.shape[2] * ROWS), band.dtype)
    for channel, row, column in np.ndindex(band.shape):
        columns[channel, column * ROWS + row] = band[channel, row, column]
    return columns


@numba.njit
def _summed(by_member: Array, members: Array, splats: int) -> Array:
    sums = np.zeros((splats, by_member.shape[1]), by_member.dtype)
    for member, splat in enumerate(members):
        for column in range(by_member.shape[1]):
            sums[splat, column] += by_member[member, column]
    return sums
