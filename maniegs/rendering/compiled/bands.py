"""Bands of rows, which threads share out."""

import numba
import numpy as np

from maniegs.base.arrays import Array

ROWS = 8  # a column of a band fills a vector register


@numba.njit(cache=True)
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
