"""Thinning and matching points, and farthest-point sampling with each pick's neighbours."""

import numba
import numpy as np
from scipy.spatial import KDTree

from maniegs.base.arrays import Array
from maniegs.base.kernels import kernel

_COLUMNS = 6


def cells_of(points: Array, side: float) -> Array:
    """A number [N] for each cell of a grid that holds some of the points [N, 3]."""
    # The offset keeps round coordinates, as a simulator gives them, off the cells' borders.
    return np.floor(points / side + 1 / np.pi).astype(np.int64) @ np.array([1, 2**20, 2**40])


def one_per_cell(points: Array, side: float) -> Array:
    """The index of each cell's first point, in their order."""
    return np.sort(np.unique(cells_of(points, side), return_index=True)[1])


def within(points: Array, others: Array, distance: float) -> Array:
    """Which of the points lie so near to one of the others."""
    return np.isfinite(KDTree(others).query(points, distance_upper_bound=distance)[0])


def least_gap(points: Array, others: Array) -> float:
    return float(np.sqrt(np.square(points[:, None] - others).sum(-1).min()))


@kernel(nogil=True)
def farthest_point_groups(
    keys: Array, densities: Array, start: int, groups: int, size: int
) -> Array:
    """Indices [groups, size]: each row a centre, then its neighbours from near to far.

    Centres spread over all columns of `keys` [N, 3 to 6], from row `start` on, with as many to
    an area as `densities` [N] ask for. Neighbours are nearest in the first three columns. With
    fewer than `size` points, a row repeats.
    """
    columns = np.zeros((_COLUMNS, len(keys)), keys.dtype)  # so that loops over points vectorise
    columns[: keys.shape[1]] = keys.T
    members = np.empty((groups, size), np.int64)
    in_space, to_centres = np.full(len(keys), np.inf), np.full(len(keys), np.inf)
    centre, reach = start, np.inf
    for row in members:
        _measure(columns, densities, centre, in_space, to_centres)
        reach = _smallest(in_space, row, _enclosing(in_space, size, reach))
        centre = _first_largest(to_centres)
    return members


@numba.njit
def _measure(
    columns: Array, densities: Array, centre: int, in_space: Array, to_centres: Array
) -> None:
    """Squared distances from a new centre, and from the nearest of all so far."""
    x, y, z, u, v, w = columns[:, centre]
    for point in range(len(in_space)):
        space = np.float64((columns[0, point] - x) ** 2) + (columns[1, point] - y) ** 2
        extra = np.float64((columns[3, point] - u) ** 2) + (columns[4, point] - v) ** 2
        space += (columns[2, point] - z) ** 2
        extra += (columns[5, point] - w) ** 2
        in_space[point] = space
        to_centres[point] = min(to_centres[point], densities[point] * (space + extra))


@numba.njit
def _enclosing(distances: Array, size: int, guess: float) -> float:
    """A limit that at least `size` distances lie below. Counting is far cheaper than sorting."""
    for factor in (1.0, 1.6, 3.0, 8.0):
        below = 0
        for point in range(len(distances)):
            below += distances[point] < factor * guess
        if below >= size:
            return factor * guess
    return np.inf


@numba.njit
def _smallest(distances: Array, row: Array, limit: float) -> float:
    """Fills `row` with the nearest points, all below `limit`. Returns the last one's distance."""
    found = min(len(row), len(distances))
    nearest, kept = np.full(found, np.inf), 0
    for point, distance in enumerate(distances):
        if distance < limit:
            slot, kept = min(kept, found - 1), kept + 1
            while slot > 0 and nearest[slot - 1] > distance:
                nearest[slot], row[slot] = nearest[slot - 1], row[slot - 1]
                slot -= 1
            nearest[slot], row[slot] = distance, point
            limit = min(limit, nearest[found - 1])
    for slot in range(found, len(row)):
        row[slot] = row[slot - found]
    return float(nearest[found - 1])


@numba.njit
def _first_largest(distances: Array) -> int:
    """Positive floats are ordered as their bits, and a maximum of integers vectorises."""
    bits, largest = distances.view(np.int64), 0
    for point in range(len(bits)):
        largest = max(largest, bits[point])
    point = 0
    while point < len(bits) - 1 and bits[point] != largest:
        point += 1
    return point
