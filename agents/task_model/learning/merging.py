"""A landmark from its sightings in several demos: what stays in place around it in all of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from agents.task_model.landmark import REACH, Colours, Landmark
from agents.task_model.learning.demos import Demo
from maniegs.base.arrays import Array
from maniegs.geometry.poses import yaw_between
from maniegs.geometry.registration import placed, unplaced, wrapped, yaw_matrix
from maniegs.geometry.sampling import cells_of, one_per_cell, within
from maniegs.scene.matching import Probes, Sights
from maniegs.scene.scene import Scene
from maniegs.scene.segments import components_of, looks_of
from maniegs.scene.shape import BAND

_CELL, _SPARSE, _GRAIN = 0.003, 0.006, 0.0005  # metres
_EVEN, _FAINT, _DIRECTIONS, _EDGE_SIGHTINGS = 0.5, 0.005, 8, 6
_FOCUS = 0.07  # metres from the nucleus, over which a probe grows less likely
_OWN, _CONTEXT, _BESIDE = 120, 40, 48  # probes
_LEAST_SEEN, _MOST_MISSING, _MOSTLY = 0.25, 0.15, 0.75  # shares of the sightings
_OWN_COLOUR, _NAMED_COLOUR = 0.7, 1.5  # the strictness of a probe that always has such a colour
_FEWEST_POINTS, _FEW_CELLS, _FEWEST_OTHERS = 3, 12, 4
_STILL_METRES, _STILL_RADIANS = 0.012, 0.1


@dataclass(frozen=True, eq=False)
class Sighting:
    demo: Demo
    step: int
    placement: Array

    @property
    def scene(self) -> Scene:
        return self.demo.scenes[self.step]

    def sights(self, points: Array) -> Sights:
        return self.scene.matcher.sights(placed(points, self.placement))


def merged(
    sightings: Sequence[Sighting], nucleus: Array, whole: Array | None = None
) -> Landmark | None:
    """The `nucleus` [N, 3] is what the gripper comes to, in the landmark's frame.

    None if the sightings do not agree on it. One alone needs the `whole` thing to be given.
    """
    seen = [unplaced(each.scene.known.points, each.placement) for each in sightings]
    near = _cell_means(np.concatenate([p[np.linalg.norm(p, axis=1) < REACH] for p in seen]))
    blur = sightings[0].scene.matcher.blur
    if len(sightings) == 1:
        near = near[within(near, nucleus if whole is None else whole, 1.5 * blur)]
    common, stays = _agreed(near, sightings, _LEAST_SEEN)
    core, rest = near[stays], near[common & ~stays]
    sparse = core[one_per_cell(core, _SPARSE)]
    if (on_nucleus := within(sparse, nucleus, 1.5 * blur)).sum() < _FEWEST_POINTS:
        return None

    parts = components_of(sparse)
    own = np.isin(parts, parts[on_nucleus])
    far = np.concatenate(seen[:3])
    far = far[one_per_cell(far, 3 * _SPARSE)]
    far = far[np.linalg.norm(far, axis=1) > REACH]
    if len(sightings) < 3:  # so few may agree by chance, on all but the thing itself
        far = far[within(far, nucleus if whole is None else whole, 1.5 * blur)]
    far = far[_agreed(far, sightings, 2 * _LEAST_SEEN)[1]]
    others = sparse[~own][one_per_cell(sparse[~own], 3 * _SPARSE)]
    context, rng = np.concatenate([others, far]), np.random.default_rng(0)

    body, away = sparse[own], KDTree(sparse[on_nucleus]).query(sparse[own])[0]
    near_by = np.exp(-(away + np.linalg.norm(body, axis=1) / 2) / _FOCUS)
    # The nucleus has half of the say, however large the rest is.
    weights = near_by / near_by.sum() + on_nucleus[own] * near_by / near_by[on_nucleus[own]].sum()
    shifts, edges, empty = _edges(body, sightings)
    # Each direction has the same number of probes to hold it, if any can.
    holding = weights * edges / (_FAINT + edges @ weights)[:, None]
    solid = [_drawn(body, _EVEN * weights / 2 + holding.mean(0), _OWN)]
    if len(context) >= _FEW_CELLS:
        # The more often the thing itself is hidden, the more it must be told by the rest.
        hidden = np.mean(
            [
                ~each.demo.scenes[0].matcher.sights(placed(solid[0], each.placement)).seen
                for each in sightings
            ],
            1,
        )
        count = _CONTEXT + int(_OWN * max(2 * np.mean(hidden > _MOSTLY), 4 * hidden.max() - 2))
        solid.append(_drawn(context, np.ones(len(context)), min(count, _OWN)))
    points = np.concatenate(solid)
    outside = (body + 1.4 * shifts[:, None]).reshape(-1, 3)
    beside = _beside(_drawn(outside, (holding * empty).ravel(), 3 * _BESIDE), sightings, rng)
    colours, strictness, slots, shades = (
        np.concatenate([each, np.full((len(beside), *each.shape[1:]), fill)])
        for each, fill in zip(_colours(points, sightings), (0, 0, -1, 0), strict=True)
    )
    order = rng.permutation(len(colours))
    pattern = Probes(
        np.concatenate([points, beside])[order],
        order < len(points),
        colours[order],
        strictness[order],
    )
    rise = np.ptp([each.placement[2] for each in sightings])
    return Landmark(
        core,
        rest[within(rest, core, 1.5 * BAND)],
        pattern,
        slots[order],
        shades[order],
        has_context=len(far) >= _FEW_CELLS,
        rise=float(rise) if rise > _STILL_METRES else 0.0,
        turns=len(sightings) < 3 or _has_turned(sightings),
    )


def _has_turned(sightings: Sequence[Sighting]) -> bool:
    """A small turn may be an error of the fit, unless the gripper made it too."""
    hands = [each.demo.targets[each.step, :3, :3] for each in sightings]
    turns = wrapped(np.array([each.placement[3] - sightings[0].placement[3] for each in sightings]))
    misses = wrapped(turns - [yaw_between(hands[0], each)[0] for each in hands])
    sure = np.abs(misses) < np.abs(turns) / 2
    return bool(np.quantile(np.abs(turns) * (1 + sure), 0.75) > _STILL_RADIANS)


def _cell_means(points: Array) -> Array:
    """Rounded and sorted, they are small when stored."""
    _, cells, counts = np.unique(cells_of(points, _CELL), return_inverse=True, return_counts=True)
    means = np.stack([np.bincount(cells, along, len(counts)) / counts for along in points.T], 1)
    return np.rint(means / _GRAIN) * _GRAIN


def _agreed(points: Array, sightings: Sequence[Sighting], share: float) -> tuple[Array, Array]:
    """Which points that `share` of them shows; and of those, which hardly any refutes."""
    sights = [each.sights(points) for each in sightings]
    seen, missing = sum(s.seen.astype(int) for s in sights), sum(s.missing * 1 for s in sights)
    common = np.asarray(seen >= max(min(2, len(sightings)), share * len(sightings)))
    return common, common & (missing <= _MOST_MISSING * (seen + missing))


def _drawn(points: Array, weights: Array, count: int) -> Array:
    sums = np.cumsum(weights)
    return points[np.searchsorted(sums, (np.arange(count) + 0.5) / count * sums[-1])]


def _edges(body: Array, sightings: Sequence[Sighting]) -> tuple[Array, Array, Array]:
    """Level shifts [D, 3]; and how often [D, N] each leads a point off its colour, or off all.

    A probe in the middle of a flat top would slide anywhere.
    """
    angles = np.linspace(0, 2 * np.pi, _DIRECTIONS, endpoint=False)
    shifts = 2.5 * sightings[0].scene.matcher.blur * np.array([yaw_matrix(a)[:, 0] for a in angles])
    edges, empty = np.zeros((2, len(shifts), len(body)))
    for each in sightings[:_EDGE_SIGHTINGS]:
        here, there = each.sights(body), each.sights((body + shifts[:, None]).reshape(-1, 3))
        looks = looks_of(there.colours).reshape(len(shifts), -1, 4) - looks_of(here.colours)
        seen, missing = (part.reshape(edges.shape) for part in (there.seen, there.missing))
        edges += here.seen * (missing | (seen & (np.square(looks).sum(-1) > 4)))
        empty += here.seen * missing
    count = min(len(sightings), _EDGE_SIGHTINGS)
    return shifts, np.square(edges / count), empty / count + 1e-6


def _beside(points: Array, sightings: Sequence[Sighting], rng: np.random.Generator) -> Array:
    """Those at which no demo shows anything. They tell the landmark from a larger thing."""
    taken = np.mean([each.sights(points).seen for each in sightings], 0)
    return rng.permutation(points[taken <= _MOST_MISSING / 2])[:_BESIDE]


def _colours(points: Array, sightings: Sequence[Sighting]) -> tuple[Array, Array, Array, Array]:
    """Each probe's colour, strictness, slot and shade. A colour that varies is not asked for."""
    sights = [each.sights(points) for each in sightings]
    colours, seen = np.array([s.colours for s in sights]), np.array([s.seen for s in sights])
    weights = (seen / seen.sum(0).clip(1))[..., None]

    def constancy(expected: Array) -> Array:
        looks = (looks_of(c.reshape(-1, 3)) for c in np.broadcast_arrays(colours, expected))
        unlike = np.square(np.subtract(*looks)).sum(1).reshape(seen.shape)
        return 1 - (weights[..., 0] * unlike**2 / (4 + unlike**2)).sum(0)

    own = (weights * colours).sum(0)
    steadiness = constancy(own)
    strictness = _OWN_COLOUR * (2 * steadiness - 1).clip(0) * (1 - 0.5 / len(sightings))
    slots, shades = np.full(len(points), -1), np.zeros(len(points))
    for slot in range(min(len(each.demo.named) for each in sightings)):
        named = _slot(slot, [each.demo.named for each in sightings])
        lengths = (weights[..., 0] * np.square(named).sum(-1)).sum(0)
        shade = (weights * colours * named).sum((0, 2)) / (lengths + 1e-3)
        pure = named * shade.clip(0.4, 1.2)[:, None]
        bound = (constancy(pure) > np.maximum(0.6, steadiness - 0.3)) & (slots < 0)
        rest = (weights * (colours - named * shade[:, None])).sum(0)
        own[bound], strictness[bound] = rest[bound], _NAMED_COLOUR
        slots[bound], shades[bound] = slot, shade[bound]
        # Of things in any colour, it may be the task to leave the named one alone.
        if len(sightings) >= _FEWEST_OTHERS:
            light = np.linalg.norm(colours, axis=-1).max(0).clip(0.4, 1)
            other = (steadiness < 0.4) & (constancy(named * light[:, None]) < 0.1) & (slots < 0)
            own[other], strictness[other] = 0, -_OWN_COLOUR
            slots[other], shades[other] = slot, light[other]
    return own, strictness, slots, shades


def _slot(slot: int, named: Sequence[Colours]) -> Array:
    """[sightings, 1, 3]"""
    return np.array([each[slot] for each in named], float)[:, None]
