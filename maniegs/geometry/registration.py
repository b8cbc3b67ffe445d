"""Fitting an upright shape to points: a shift, and a turn about the vertical.

A placement is x, y, z and that turn. The search is direct, since closest-point iteration creeps
where most points slide freely, as on a flat top.
"""

from functools import cached_property

import numpy as np

from maniegs.base.arrays import Array
from maniegs.base.kernels import kernel
from maniegs.geometry.poses import rigid_matrix

_CELL = 0.002  # metres
_REACH = 6  # cells around a point, beyond which all distances count the same
_LEVER = 0.08  # metres from the axis, at which a turn is compared with a shift
_LEASH = np.array([0.015, 0.015, 0.015, 0.45])  # so far from the start costs as much as one point
_YAWS = np.linspace(-np.pi, np.pi, 24, endpoint=False)
_COARSE, _STRIDE = 2, 2  # cells of the field to one of a search's, and of those to a step
_BEST = 3000  # placements of a search that are kept
_MOST_ROUNDS = 40  # of a fit


def yaw_matrix(angle: float) -> Array:
    cos, sin = np.cos(angle), np.sin(angle)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def placed(points: Array, placement: Array) -> Array:
    return points @ yaw_matrix(placement[3]).T + placement[:3]


def unplaced(points: Array, placement: Array) -> Array:
    return (points - placement[:3]) @ yaw_matrix(placement[3])


def placement_matrix(placement: Array) -> Array:
    return rigid_matrix(yaw_matrix(placement[3]), placement[:3])


def wrapped(angle: Array | float) -> Array:
    """From -π to π."""
    return np.asarray((angle + np.pi) % (2 * np.pi) - np.pi)


def composed(origin: Array, placement: Array) -> Array:
    """A placement that is given in the origin's axes."""
    return np.append(placed(placement[:3], origin), origin[3] + placement[3])


def difference(placement: Array, origin: Array) -> Array:
    """In the origin's axes, with the turn as a length too."""
    return np.append(unplaced(placement[:3], origin), (placement[3] - origin[3]) * _LEVER)


def changed(origin: Array, by: Array) -> Array:
    """The placement with that `difference` from `origin`."""
    return composed(origin, by / [1, 1, 1, _LEVER])


class DistanceField:
    """The distance to a shape's nearest point, on a grid around it."""

    def __init__(self, shape: Array) -> None:
        self._low = shape.min(0).astype(np.float64) - (_REACH + 1) * _CELL
        self._distances = _distances(_rows(shape - self._low) / _CELL)

    def fit(self, points: Array, start: Array, tolerance: float, turning: bool = True) -> Array:
        """The placement near `start` that brings most `points` within `tolerance` of the shape."""
        local = _rows(unplaced(points, start))
        change = _climb(*self._grid(tolerance), local, 1.2 * tolerance, tolerance / 4, turning)
        return composed(start, change)

    def is_near(self, points: Array, placement: Array) -> Array:
        """Which of the `points` lie within about a centimetre of the shape."""
        cells = np.rint((unplaced(points, placement) - self._low) / _CELL).astype(np.intp)
        # The grid's outermost cells are far from the shape.
        return (
            self._distances.take(np.ravel_multi_index(cells.T, self._distances.shape, "clip")) < 255
        )

    def overlap(self, points: Array, placement: Array, tolerance: float) -> float:
        """About how many of the `points` lie on the shape."""
        return _overlap(*self._grid(tolerance), _rows(points), _rows(placement))

    def search(
        self, points: Array, centre: Array, radius: float, tolerance: float
    ) -> tuple[Array, Array]:
        """The best placements [N, 4], level with `centre` and within `radius`, and overlaps."""
        cell, turns = _COARSE * _CELL, np.array([yaw_matrix(yaw) for yaw in _YAWS])
        cells = np.rint(((points - centre) @ turns - self._low) / cell).astype(np.int64)
        steps = int(radius / (_STRIDE * cell))
        overlaps = _votes(self._levels, self._grid(tolerance)[2], cells, steps)
        shifts = _STRIDE * cell * np.arange(-steps, steps + 1)
        overlaps *= np.hypot(shifts[:, None], shifts) <= radius
        kept = np.argpartition(-overlaps.ravel(), min(_BEST, overlaps.size - 1))[:_BEST]
        turn, a, b = np.unravel_index(kept, overlaps.shape)
        moves = turns[turn, :, 0] * shifts[a, None] + turns[turn, :, 1] * shifts[b, None]
        return np.column_stack([centre + moves, _YAWS[turn]]), overlaps[turn, a, b]

    @cached_property
    def _levels(self) -> Array:
        return np.moveaxis(self._distances[::_COARSE, ::_COARSE, ::_COARSE], 2, 0).copy()

    def _grid(self, tolerance: float) -> tuple[Array, Array, Array]:
        rewards = np.exp(-0.5 * (np.linspace(0, _REACH * _CELL, 256) / tolerance) ** 2)
        return self._distances, self._low, rewards - rewards[-1]


def _rows(values: Array) -> Array:
    """In the one layout that the kernels are compiled for."""
    return np.ascontiguousarray(values, np.float64)


@kernel(nogil=True)
def _distances(points: Array) -> Array:
    """At the grid's corners, from 0 to 255. `points` are in cells."""
    x, y, z = [int(points[:, axis].max()) + _REACH + 2 for axis in range(3)]
    grid = np.full((x, y, z), 255, np.uint8)
    for u, v, w in points:
        for i in range(int(u) - _REACH + 1, int(u) + _REACH + 1):
            for j in range(int(v) - _REACH + 1, int(v) + _REACH + 1):
                for k in range(int(w) - _REACH + 1, int(w) + _REACH + 1):
                    distance = np.sqrt((i - u) ** 2 + (j - v) ** 2 + (k - w) ** 2)
                    grid[i, j, k] = min(grid[i, j, k], int(255 / _REACH * distance))
    return grid


@kernel(nogil=True)
def _climb(
    distances: Array,
    low: Array,
    rewards: Array,
    points: Array,
    step: float,
    finest: float,
    turning: bool,
) -> Array:
    """Compass search. A turn about the wrong axis needs a shift too, so both are tried at once."""
    best = np.zeros(4)
    most = _overlap(distances, low, rewards, points, best)
    for _ in range(_MOST_ROUNDS):
        if step < finest:
            break
        before = most
        for move in range(29):
            if not turning and move < 27 and move // 9 != 1:
                continue
            trial = best.copy()
            if move < 27:
                trial[0] += step * (move % 3 - 1)
                trial[1] += step * (move // 3 % 3 - 1)
                trial[3] += step * (move // 9 - 1) / _LEVER
            else:
                trial[2] += step if move == 27 else -step
            overlap = _overlap(distances, low, rewards, points, trial)
            overlap -= np.square(trial / _LEASH).sum()
            if overlap > most:
                best, most = trial, overlap
        if most == before:
            step /= 2
    return best


@kernel(nogil=True)
def _votes(levels: Array, rewards: Array, cells: Array, steps: int) -> Array:
    """A Hough transform: at each turn, a point in `cells` [turns, N, 3] votes for every shift."""
    votes = np.zeros((len(cells), 2 * steps + 1, 2 * steps + 1))
    depth, rows, columns = levels.shape
    for turn in range(len(cells)):
        for i, j, k in cells[turn]:
            if not 0 <= k < depth:
                continue
            first, last = max(-steps, (j - columns) // _STRIDE + 1), min(steps, j // _STRIDE)
            for a in range(max(-steps, (i - rows) // _STRIDE + 1), min(steps, i // _STRIDE) + 1):
                row, tally = levels[k, i - _STRIDE * a], votes[turn, a + steps]
                for b in range(first, last + 1):
                    tally[b + steps] += rewards[row[j - _STRIDE * b]]
    return votes


@kernel(nogil=True, fastmath=True)
def _overlap(distances: Array, low: Array, rewards: Array, points: Array, at: Array) -> float:
    cos, sin, total = np.cos(at[3]), np.sin(at[3]), 0.0
    for row in range(len(points)):
        x, y = points[row, 0] - at[0], points[row, 1] - at[1]
        u, v = (cos * x + sin * y - low[0]) / _CELL, (cos * y - sin * x - low[1]) / _CELL
        w = (points[row, 2] - at[2] - low[2]) / _CELL
        i, j, k = int(u), int(v), int(w)
        size = distances.shape
        if min(u, v, w) >= 0 and i + 1 < size[0] and j + 1 < size[1] and k + 1 < size[2]:
            for a, b in ((i, j), (i, j + 1), (i + 1, j), (i + 1, j + 1)):
                below, above = rewards[distances[a, b, k]], rewards[distances[a, b, k + 1]]
                total += (1 - abs(u - a)) * (1 - abs(v - b)) * (below + (w - k) * (above - below))
    return total
