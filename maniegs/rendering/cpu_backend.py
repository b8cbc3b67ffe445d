"""Compositing compiled with numba, forward and backward.

Threads take bands of rows. Within a band the loop runs splat by splat, which suits splats of a few
pixels. Each band sums its own gradients, so results do not depend on the number of threads.
"""

import math
from typing import Any

import numba
import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from maniegs.geometry.poses import Array
from maniegs.rendering.conventions import MAX_ALPHA, MIN_ALPHA, MIN_TRANSMITTANCE
from maniegs.rendering.projection import Splats

_BAND_ROWS = 8


def composite(splats: Splats) -> Tensor:
    """Blend the splats' values from front to back, into [images, H, W, C]."""
    return _Composite.apply(splats.shapes, splats.values, splats.boxes, splats.size)


class _Composite(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, shapes: Tensor, values: Tensor, boxes: Tensor, size: tuple[int, int, int]
    ) -> Tensor:
        _share_threads()
        context.bands = _sort_into_bands(_array(boxes), size[0], size[1])
        blended = values.new_zeros(*size, values.shape[1])
        _forward(*map(_array, (shapes, values, boxes, blended)), *context.bands)
        context.save_for_backward(shapes, values, boxes, blended)
        return blended

    @staticmethod
    @once_differentiable
    def backward(context: Any, upstream: Tensor) -> tuple[Tensor, Tensor, None, None]:
        shapes, values = context.saved_tensors[:2]
        members = torch.from_numpy(context.bands[1])
        per_band = shapes.new_zeros(len(members), 6 + values.shape[1])
        _backward(*map(_array, (*context.saved_tensors, upstream, per_band)), *context.bands)
        gradients = shapes.new_zeros(len(shapes), per_band.shape[1]).index_add_(
            0, members, per_band
        )
        return gradients[:, :6], gradients[:, 6:], None, None


def _array(tensor: Tensor) -> Array:
    return tensor.detach().contiguous().numpy()


def _share_threads() -> None:
    """Use as many threads as torch does. Starting numba's pool resets the count that they share."""
    threads = torch.get_num_threads()
    numba.set_num_threads(min(threads, numba.config.NUMBA_NUM_THREADS))  # type: ignore[attr-defined]
    if torch.get_num_threads() != threads:
        torch.set_num_threads(threads)


@numba.njit(cache=True)
def _sort_into_bands(boxes: Array, images: int, height: int) -> tuple[Array, Array]:
    """The splats of band b, from near to far, are `members[starts[b] : starts[b + 1]]`."""
    per_image = -(-height // _BAND_ROWS)
    first = boxes[:, 0] * per_image + boxes[:, 3] // _BAND_ROWS
    stop = boxes[:, 0] * per_image + (boxes[:, 4] - 1) // _BAND_ROWS + 1
    counts = np.zeros(images * per_image + 1, np.int64)
    for splat in range(len(boxes)):
        for band in range(first[splat], stop[splat]):
            counts[band + 1] += 1
    starts = np.cumsum(counts)
    members, free = np.empty(starts[-1], np.int64), starts.copy()
    for splat in range(len(boxes)):
        for band in range(first[splat], stop[splat]):
            members[free[band]] = splat
            free[band] += 1
    return starts, members


@numba.njit(inline="always")
def _band_of(job: int, bands: int, images: int) -> tuple[int, int, int]:
    """A job's band, image and top row. Even bands come first, to share busy rows among threads."""
    job, evens = int(np.int64(job)), (bands + 1) // 2
    band = 2 * job if job < evens else 2 * (job - evens) + 1
    image, row = divmod(band, bands // images)
    return band, image, row * _BAND_ROWS


@numba.njit(inline="always")
def _falloff(shape: Array, dx: float, dy: float) -> float:
    return math.exp(-0.5 * (shape[2] * dx * dx + shape[4] * dy * dy) - shape[3] * dx * dy)


@numba.njit(cache=True, parallel=True)
def _forward(
    shapes: Array, values: Array, boxes: Array, blended: Array, starts: Array, members: Array
) -> None:
    images, _, width, channels = blended.shape
    for job in numba.prange(len(starts) - 1):
        band, image, top = _band_of(job, len(starts) - 1, images)
        light = np.ones((_BAND_ROWS, width))  # transmittance; 0 once a pixel has ended
        for splat in members[starts[band] : starts[band + 1]]:
            shape, box = shapes[splat], boxes[splat]
            for y in range(max(box[3], top), min(box[4], top + _BAND_ROWS)):
                for x in range(box[1], box[2]):
                    before = light[y - top, x]
                    if before == 0:
                        continue
                    alpha = min(MAX_ALPHA, shape[5] * _falloff(shape, x - shape[0], y - shape[1]))
                    if alpha < MIN_ALPHA:
                        continue
                    if before * (1 - alpha) <= MIN_TRANSMITTANCE:
                        light[y - top, x] = 0
                        continue
                    light[y - top, x] = before * (1 - alpha)
                    for channel in range(channels):
                        blended[image, y, x, channel] += before * alpha * values[splat, channel]


@numba.njit(cache=True, parallel=True)
def _backward(
    shapes: Array,
    values: Array,
    boxes: Array,
    blended: Array,
    upstream: Array,
    gradients: Array,
    starts: Array,
    members: Array,
) -> None:
    """Replays the forward pass. A splat's alpha dims all behind it: the total less what is done."""
    images, height, width, channels = blended.shape
    for job in numba.prange(len(starts) - 1):
        band, image, top = _band_of(job, len(starts) - 1, images)
        light = np.ones((_BAND_ROWS, width))
        behind = np.zeros((_BAND_ROWS, width))
        for y in range(top, min(height, top + _BAND_ROWS)):
            for x in range(width):
                for channel in range(channels):
                    behind[y - top, x] += (
                        blended[image, y, x, channel] * upstream[image, y, x, channel]
                    )
        for member in range(starts[band], starts[band + 1]):
            splat, gradient = members[member], gradients[member]
            shape, box = shapes[splat], boxes[splat]
            for y in range(max(box[3], top), min(box[4], top + _BAND_ROWS)):
                for x in range(box[1], box[2]):
                    before = light[y - top, x]
                    if before == 0:
                        continue
                    dx, dy = x - shape[0], y - shape[1]
                    falloff = _falloff(shape, dx, dy)
                    alpha = min(MAX_ALPHA, shape[5] * falloff)
                    if alpha < MIN_ALPHA:
                        continue
                    if before * (1 - alpha) <= MIN_TRANSMITTANCE:
                        light[y - top, x] = 0
                        continue
                    light[y - top, x] = before * (1 - alpha)
                    own = 0.0
                    for channel in range(channels):
                        own += values[splat, channel] * upstream[image, y, x, channel]
                        gradient[6 + channel] += before * alpha * upstream[image, y, x, channel]
                    behind[y - top, x] -= before * alpha * own
                    if alpha == MAX_ALPHA:
                        continue
                    by_alpha = before * own - behind[y - top, x] / (1 - alpha)
                    by_exponent = by_alpha * alpha
                    gradient[0] += by_exponent * (shape[2] * dx + shape[3] * dy)
                    gradient[1] += by_exponent * (shape[3] * dx + shape[4] * dy)
                    gradient[2] -= by_exponent * 0.5 * dx * dx
                    gradient[3] -= by_exponent * dx * dy
                    gradient[4] -= by_exponent * 0.5 * dy * dy
                    gradient[5] += by_alpha * falloff
