"""Farthest-point sampling with each pick's neighbours."""

import numba
import numpy as np

from maniegs.geometry.poses import Array


@numba.njit(cache=True)
def farthest_point_groups(
    keys: Array, densities: Array, start: int, groups: int, size: int
) -> Array:
    """Indices [groups, size]: each row a centre, then its neighbours from near to far.

    Centres spread over all columns of `keys` [N, 3 + extra], from row `start` on, with as many to
    an area as `densities` [N] ask for. Neighbours are nearest in the first three columns. With
    fewer than `size` points, a row repeats.
    """
    count = len(keys)
    found = min(size, count)
    members = np.empty((groups, size), np.int64)
    to_centres = np.full(count, np.inf)
    nearest = np.empty(found)
    centre = start
    for group in range(groups):
        row = members[group]
        nearest[:] = np.inf
        for point in range(count):
            in_space = extra = 0.0
            for column in range(3):
                in_space += (keys[point, column] - keys[centre, column]) ** 2
            for column in range(3, keys.shape[1]):
                extra += (keys[point, column] - keys[centre, column]) ** 2
            to_centres[point] = min(to_centres[point], densities[point] * (in_space + extra))
            if in_space < nearest[found - 1]:
                slot = found - 1
                while slot > 0 and nearest[slot - 1] > in_space:
                    nearest[slot], row[slot] = nearest[slot - 1], row[slot - 1]
                    slot -= 1
                nearest[slot], row[slot] = in_space, point
        for slot in range(found, size):
            row[slot] = row[slot - found]
        centre = int(np.argmax(to_centres))
    return members
