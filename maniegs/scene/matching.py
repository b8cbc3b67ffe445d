"""Finding a coloured shape anywhere in a scene, by what its probes meet there.

A probe on the shape's surface should meet a surface of its colour, and one beside the shape should
meet none. What no camera sees speaks neither for a placement nor much against it.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numba
import numpy as np
import torch

from maniegs.base.arrays import Array
from maniegs.base.kernels import kernel
from maniegs.geometry.registration import wrapped
from maniegs.geometry.sampling import farthest_point_groups, one_per_cell
from maniegs.scene.segments import looks_of
from maniegs.scene.surfaces import IN_FRONT, Surfaces

_LEAST_BLUR, _COARSE_BLUR, _LARGE = 0.004, 0.009, 0.05  # metres
_HIDDEN, _INTRUDER = 0.35, 1.5  # what such a probe costs, beside one that is missing
_GLANCE, _LOOK = 16, 72  # probes with which a placement is rejected, and with which it is ranked
_KEYS, _MOST_PIVOTS, _YAWS = 8, 200, 40
_PEAKS, _FINALISTS, _SHORTLIST, _TURNS = 24, 16, 3000, 4
_SAME_PLACE, _SAME_TURN = 0.02, 0.6  # metres and radians


@dataclass(frozen=True, eq=False)
class Probes:
    """In shuffled order, so that the first few stand for all."""

    points: Array  # [N, 3], in the shape's own frame
    solid: Array  # [N]: on the shape, or else in the free space beside it
    colours: Array  # [N, 3], from 0 to 1
    strictness: Array  # [N]: what a wholly different colour costs; or if negative, its own

    @cached_property
    def rows(self) -> Array:
        return np.column_stack([self.points, looks_of(self.colours), self.strictness, self.solid])

    @cached_property
    def keys(self) -> Array:
        """A few of the `rows`, from all sides but mostly central, so that some are in view."""
        solid = self.rows[self.solid]
        central = solid[np.argsort(np.linalg.norm(solid[:, :3], axis=1))[: len(solid) // 2 + 1]]
        return np.unique(np.vstack([_spread(central, _KEYS), _spread(solid, _KEYS // 2)]), axis=0)

    @cached_property
    def lever(self) -> float:
        """Metres from its axis, at which a turn shows."""
        return max(0.02, float(np.sqrt(np.square(self.points[:, :2]).sum(1).mean())))


class Match(NamedTuple):
    placement: Array  # x, y, z and a turn about the vertical
    quality: float  # 1 if all is seen as it should be, and below 0 if most is seen to be missing


class Sights(NamedTuple):
    """What a scene shows at some points."""

    seen: Array  # [N]
    missing: Array  # [N]
    colours: Array  # [N, 3], where they are seen


class _Grid(NamedTuple):
    nearest: Array  # [X, Y, Z]: the row of `rows` that is nearest to each cell; 0 for none
    low: Array
    blur: float  # metres, by which a probe may miss a seen point; also a cell's side
    rows: Array  # [1 + N, 7]: a point and its looks
    projections: Array  # [cameras, 3, 4]
    clearances: Array  # [cameras, H, W]


class Matcher:
    def __init__(self, surfaces: Surfaces) -> None:
        self._surfaces = surfaces
        self.blur = float(max(_LEAST_BLUR, 0.65 * surfaces.spacing) + surfaces.noise)
        self._grid, self._colours = _grid_of(surfaces, self.blur)

    def rated(self, probes: Probes, placement: Array) -> Match:
        return Match(placement, _quality(self._grid, probes.rows, placement))

    def improved(self, probes: Probes, start: Array, turning: bool = True) -> Match:
        lever = probes.lever if turning else np.inf
        return self.rated(probes, _climb(self._grid, probes.rows, start, lever, 1.0, 0.1))

    def search(
        self, probes: Probes, heights: tuple[float, float], near: Array, radius: float
    ) -> list[Match]:
        """The best first, of the distinct placements at such `heights` and within `radius`."""
        # Between two of the turns that are tried, a large shape's far ends move by a centimetre.
        is_large = probes.lever > _LARGE and self.blur < _COARSE_BLUR
        grid, rows = (
            (self._coarse, probes.rows[probes.solid]) if is_large else (self._grid, probes.rows)
        )
        with ThreadPoolExecutor(torch.get_num_threads()) as threads:
            searches = [
                threads.submit(_pivoted, grid, rows, key, pivots, np.array(heights), near, radius)
                for key, pivots in _pivots(grid, probes, heights, near, radius)
            ]
        found = [each.result() for each in searches]
        rough = _peaks(np.concatenate([np.zeros((0, 5)), *found]), _PEAKS, probes.lever / 3)
        for row in rough:
            at = _climb(grid, rows[:_LOOK], row[:4].copy(), probes.lever, 1.0, 0.5)
            row[:4] = at = _climb(self._grid, probes.rows[:_LOOK], at, probes.lever, 1.0, 0.5)
            row[4] = self.rated(probes, at).quality
        best = _peaks(rough, _FINALISTS, 0)
        matches = [self.improved(probes, row[:4].copy()) for row in best if row[4] > best[0, 4] / 2]
        return sorted(matches, key=lambda each: -each.quality)

    def sights(self, points: Array) -> Sights:
        rows, missing = _sights(self._grid, np.ascontiguousarray(points, np.float64))
        return Sights(rows > 0, missing, self._colours[rows])

    @cached_property
    def _coarse(self) -> _Grid:
        return _grid_of(self._surfaces, _COARSE_BLUR)[0]


def _spread(rows: Array, count: int) -> Array:
    points = rows[:, :3].astype("f4")
    return rows[farthest_point_groups(points, np.ones(len(points), "f4"), 0, count, 1)[:, 0]]


def _grid_of(surfaces: Surfaces, blur: float) -> tuple[_Grid, Array]:
    """With the colour of each of its rows."""
    kept = np.append(0, 1 + one_per_cell(surfaces.points, 0.75 * blur))
    points, colours = (
        np.vstack([[0, 0, 0], each])[kept] for each in (surfaces.points, surfaces.colours / 255)
    )
    rows, low = (
        np.column_stack([points, looks_of(colours)]),
        points[1:].min(0, initial=1e3) - 3 * blur,
    )
    nearest = np.zeros(
        ((points[1:].max(0, initial=0) - low) / blur).clip(0).astype(int) + 4, np.int32
    )
    _fill(nearest, low, blur, rows)
    largest = np.max([each.shape for each in surfaces.clearances], 0)
    clearances = [np.pad(c, [(0, n) for n in largest - c.shape]) for c in surfaces.clearances]
    projections = np.array(surfaces.projections, np.float64)
    return _Grid(nearest, low, blur, rows, projections, np.array(clearances)), colours


def _pivots(
    grid: _Grid, probes: Probes, heights: tuple[float, float], near: Array, radius: float
) -> list[tuple[Array, Array]]:
    """Some probes, each with the seen points that it could be."""
    seen, pairs = grid.rows[1:][one_per_cell(grid.rows[1:, :3], 1.6 * grid.blur)], []
    away = np.linalg.norm(seen[:, :2] - near[:2], axis=1)
    for key in probes.keys:
        rise = seen[:, 2] - key[2]
        level = (rise > heights[0] - grid.blur) & (rise < heights[1] + grid.blur)
        pivots = seen[level & (away < radius + np.hypot(*key[:2]))]
        alike = key[7] * np.linalg.norm(pivots[:, 3:] - key[3:7], axis=1) < 2
        if len(pivots):
            pairs.append((key[:3].copy(), pivots[alike if alike.any() else ..., :3]))
    return [(key, each[:: 1 + len(each) // _MOST_PIVOTS].copy()) for key, each in pairs]


def _peaks(rated: Array, count: int, metres: float) -> Array:
    """The best of some placements with their quality [N, 5], that are `metres` or a turn apart.

    Only a few are kept of one place, or a round thing's turns would crowd out the other things.
    """
    rest, kept = rated[np.argsort(-rated[:, 4])[:_SHORTLIST]], np.zeros((0, 5))
    while len(rest) and len(kept) < count:
        kept = np.vstack([kept, best := rest[0]])
        here, before = (
            np.square(each[:, :3] - best[:3]).sum(1) < max(metres, _SAME_PLACE) ** 2
            for each in (rest, kept)
        )
        alike = np.abs(wrapped(rest[:, 3] - best[3])) < _SAME_TURN
        rest = rest[~(here & (alike | (before.sum() >= _TURNS)))]
    return kept


@kernel(nogil=True)
def _fill(nearest: Array, low: Array, cell: float, rows: Array) -> None:
    for row in range(1, len(rows)):
        u, v, w = (rows[row, :3] - low) / cell
        for i in range(int(u) - 2, int(u) + 3):
            for j in range(int(v) - 2, int(v) + 3):
                for k in range(int(w) - 2, int(w) + 3):
                    x, y, z = low[0] + (i + 0.5) * cell, low[1] + (j + 0.5) * cell, (k + 0.5) * cell
                    rival = nearest[i, j, k]
                    z += low[2]
                    if not rival or _gap(rows, row, x, y, z) < _gap(rows, rival, x, y, z):
                        nearest[i, j, k] = row


@numba.njit(forceinline=True)
def _gap(rows: Array, row: int, x: float, y: float, z: float) -> float:
    """Squared."""
    return float((rows[row, 0] - x) ** 2 + (rows[row, 1] - y) ** 2 + (rows[row, 2] - z) ** 2)


@numba.njit(forceinline=True)
def _nearest(nearest: Array, low: Array, cell: float, x: float, y: float, z: float) -> int:
    u, v, w = (x - low[0]) / cell, (y - low[1]) / cell, (z - low[2]) / cell
    size = nearest.shape
    if 0 <= u < size[0] and 0 <= v < size[1] and 0 <= w < size[2]:
        return int(nearest[int(u), int(v), int(w)])
    return 0


@numba.njit(forceinline=True)
def _is_seen_through(projections: Array, clearances: Array, x: float, y: float, z: float) -> bool:
    p, past = projections, False
    for c in range(len(p)):
        depth = p[c, 2, 0] * x + p[c, 2, 1] * y + p[c, 2, 2] * z + p[c, 2, 3]
        if depth > 0 and not past:
            across = (p[c, 0, 0] * x + p[c, 0, 1] * y + p[c, 0, 2] * z + p[c, 0, 3]) / depth
            down = (p[c, 1, 0] * x + p[c, 1, 1] * y + p[c, 1, 2] * z + p[c, 1, 3]) / depth
            if 0 <= down < clearances.shape[1] and 0 <= across < clearances.shape[2]:
                past = depth < clearances[c, int(down), int(across)] - IN_FRONT
    return past


@kernel(nogil=True, fastmath=True)
def _quality(grid: _Grid, probes: Array, at: Array) -> float:
    nearest, low, blur, rows, projections, clearances = grid
    cos, sin, total, count = np.cos(at[3]), np.sin(at[3]), 0.0, 1e-9
    for n in range(len(probes)):
        x = at[0] + cos * probes[n, 0] - sin * probes[n, 1]
        y = at[1] + sin * probes[n, 0] + cos * probes[n, 1]
        z = at[2] + probes[n, 2]
        row = _nearest(nearest, low, blur, x, y, z)
        met = max(0.0, 1 - _gap(rows, row, x, y, z) / (2.5 * blur) ** 2) ** 3 if row else 0.0
        if not probes[n, 8]:
            total -= _INTRUDER * met
            continue
        unlike = 0.0
        if row:
            for channel in range(3, 7):
                unlike += (rows[row, channel] - probes[n, channel]) ** 2
        unlike = unlike**2 / (4 + unlike**2)
        total += met * (1 - probes[n, 7] * (unlike if probes[n, 7] > 0 else unlike - 1))
        missing = met < 0.5 and _is_seen_through(projections, clearances, x, y, z)
        missed = (1 - 2 * met) * missing
        total -= missed
        count += met + missed + _HIDDEN * (1 - met - missed)
    return total / count


@kernel(nogil=True)
def _pivoted(
    grid: _Grid,
    probes: Array,
    key: Array,
    pivots: Array,
    heights: Array,
    near: Array,
    radius: float,
) -> Array:
    """Placements with their quality [N, 5], that bring the probe `key` onto one of the `pivots`."""
    found, count, at = np.empty((len(pivots) * _YAWS, 5)), 0, np.empty(4)
    glance, look = probes[:_GLANCE], probes[:_LOOK]
    for yaw in np.linspace(-np.pi, np.pi, _YAWS + 1)[1:]:
        cos, sin = np.cos(yaw), np.sin(yaw)
        for n in range(len(pivots)):
            at[0] = pivots[n, 0] - cos * key[0] + sin * key[1]
            at[1] = pivots[n, 1] - sin * key[0] - cos * key[1]
            at[2], at[3] = min(max(pivots[n, 2] - key[2], heights[0]), heights[1]), yaw
            inside = (at[0] - near[0]) ** 2 + (at[1] - near[1]) ** 2 < radius**2
            if inside and _quality(grid, glance, at) > 0:
                found[count, :4], found[count, 4] = at, _quality(grid, look, at)
                count += 1
    return found[:count]


@kernel(nogil=True)
def _climb(
    grid: _Grid, probes: Array, start: Array, lever: float, step: float, finest: float
) -> Array:
    """Compass search, with steps in units of the blur."""
    best, most = start.copy(), _quality(grid, probes, start)
    units = np.array([1, 1, 1, 1 / lever]) * grid.blur
    for _ in range(20):
        before = most
        for move in range(2 * np.count_nonzero(units)):
            trial = best.copy()
            trial[move // 2] += (move % 2 * 2 - 1) * step * units[move // 2]
            quality = _quality(grid, probes, trial)
            if quality > most + 1e-4:
                best, most = trial, quality
        if most == before:
            step /= 2
        if step < finest:
            break
    return best


@kernel(nogil=True)
def _sights(grid: _Grid, points: Array) -> tuple[Array, Array]:
    nearest, low, blur, rows, projections, clearances = grid
    met, missing = np.zeros(len(points), np.int64), np.zeros(len(points), np.bool_)
    for n in range(len(points)):
        x, y, z = points[n, 0], points[n, 1], points[n, 2]
        row = _nearest(nearest, low, blur, x, y, z)
        if row and _gap(rows, row, x, y, z) < (1.5 * blur) ** 2:
            met[n] = row
        else:
            missing[n] = _is_seen_through(projections, clearances, x, y, z)
    return met, missing
