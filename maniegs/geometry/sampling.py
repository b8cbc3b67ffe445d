"""Farthest-point sampling with each pick's neighbours."""

import numba
import numpy as np

from maniegs.geometry.poses import Array


@numba.njit(cache=True, nogil=True)
def farthest_point_groups(
    keys: Array, densities: Array, start: int, groups: int, size: int
) -> Array:
    """Indices [groups, size]: each row a centre, then its neighbours from near to far.

    Centres spread over all columns of `keys` [N, 3 + extra], from row `start` on, with as many to
    an area as `densities` [N] ask for. Neighbours are nearest in the first three columns. With
    fewer than `size` points, a row repeats.
    """
    columns = np.ascontiguousarray(keys.T)  # so that the loops over points vectorise
    members = np.empty((groups, size), np.int64)
    in_space, extra, to_centres = np.full((3, len(keys)), np.inf)
    centre = start
    for row in members:
        _squared_distances(columns[:3], centre, in_space)
        _squared_distances(columns[3:], centre, extra)
        for point in range(len(keys)):
            to_centres[point] = min(
                to_centres[point], densities[point] * (in_space[point] + extra[point])
            )
        _smallest(in_space, row)
        centre = _first_largest(to_centres)
    return members


@numba.njit
def _squared_distances(columns: Array, centre: int, distances: Array) -> None:
    distances[:] = 0
    for axis in range(len(columns)):
        origin = columns[axis, centre]
        for point in range(len(distances)):
            distances[point] += (columns[axis, point] - origin) ** 2


@numba.njit
def _smallest(distances: Array, row: Array) -> None:
    found = min(len(row), len(distances))
    nearest, limit = np.full(found, np.inf), np.inf
    for point, distance in enumerate(distances):
        if distance < limit:
            slot = found - 1
            while slot > 0 and nearest[slot - 1] > distance:
                nearest[slot], row[slot] = nearest[slot - 1], row[slot - 1]
                slot -= 1
            nearest[slot], row[slot] = distance, point
            limit = nearest[found - 1]
    for slot in range(found, len(row)):
        row[slot] = row[slot - found]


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
