"""What stands in the same place around one target in several demos, and how it is found again."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy.spatial import KDTree

from agents.wording.matching import colours_of, neutral
from maniegs.base.arrays import Array
from maniegs.geometry.registration import DistanceField, placed, unplaced
from maniegs.geometry.sampling import one_per_cell
from maniegs.perception.surfaces import Surfaces

# Lengths are metres.
REACH = 0.17  # of a template, around its target
BAND = 0.02  # around it, in which seen points take part in a fit
GRAIN = 0.0005  # of which its coordinates are multiples
RISE = 0.018  # a template that fits farther above or below a target belongs to another step

_AHEAD = 0.4  # a target often hovers over its object, so distance in that direction counts less
SPARSE = 0.008
_PROBES = 120
_NEAREST = 160  # sparse points, which weigh most when a template is compared with a scene
_BESIDE, _ON = 0.01, 0.004


@dataclass(frozen=True, eq=False)
class Template:
    """Points have the base's axes as in one of its demos, with the target at the origin."""

    requests: list[str]  # that its demos were given, as `request_in` has them
    was_open: bool
    opens: bool
    rotation: Array  # [3, 3], of the gripper at the target
    core: Array  # [N, 3]: what all demos show, where they can
    fringe: Array  # [M, 3]: what continues that in some. Without it, a cut would pass for an edge
    # How well it is found in a demo that it was not made from:
    error: Array  # [4, 4], the second moments of the `difference` from its true placement
    usual_misfit: float
    hue: tuple[float, ...] = (0, 0, 0)
    hue_spread: float = 1.0  # large if its colour varies
    usual_lead: float = 0.0  # the largest `Finder.lead_over` the right placement
    # Its targets' height, if no other step and no other object could be taken for it there.
    unique_at: float | None = None

    def near(self, surfaces: Surfaces, placement: Array) -> Array:
        """The indices of the seen points that may be its own."""
        inside = np.flatnonzero(self.reaches(surfaces.points, placement))
        local = unplaced(surfaces.points[inside], placement)
        return inside[np.isfinite(self._tree.query(local, distance_upper_bound=BAND)[0])]

    def reaches(self, points: Array, placement: Array) -> Array:
        return remoteness(unplaced(points, placement), self.rotation) < REACH - BAND

    def gaps(self, points: Array, placement: Array) -> Array:
        """How far the points lie from it; infinity for those that are not even beside it."""
        return self._whole.query(unplaced(points, placement), distance_upper_bound=_BESIDE)[0]

    @property
    def field(self) -> DistanceField:
        return _field(self)

    def evidence(self, surfaces: Surfaces, placement: Array) -> tuple[float, float]:
        """The share of it that is seen, and of what can be judged, the share that is missing."""
        return shares(surfaces.evidence(placed(self.probes, placement)))

    def misfit(self, surfaces: Surfaces, gaps: Array, placement: Array) -> float:
        """The share of it that is missing, plus that of the `gaps` that are just too wide."""
        extra = np.isfinite(gaps) & (gaps > _ON)
        return self.evidence(surfaces, placement)[1] + extra.sum() / (1 + np.isfinite(gaps).sum())

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.core)

    @cached_property
    def _whole(self) -> KDTree:
        return KDTree(np.concatenate([self.core, self.fringe]))

    @cached_property
    def probes(self) -> Array:
        return probes(self.core, self.rotation, _NEAREST)


@lru_cache(32)  # each takes a few megabytes
def _field(template: Template) -> DistanceField:
    return DistanceField(np.concatenate([template.core, template.fringe]))


def request_in(sentence: str) -> str:
    """The same for any colours: they choose an object, and say nothing of its shape."""
    return neutral(sentence, colours_of(sentence))


def remoteness(points: Array, rotation: Array) -> Array:
    """From a gripper at the origin."""
    x, y, z = (points @ rotation).T
    return np.sqrt(x**2 + y**2 + np.where(z > 0, _AHEAD * z, z) ** 2)


def probes(points: Array, rotation: Array, nearest: float) -> Array:
    """A sample that is spread evenly over the surface, mostly on the `nearest` so many cells."""
    points = points[one_per_cell(points, SPARSE)]
    points = points[np.argsort(remoteness(points, rotation))]
    weights = np.cumsum(np.exp(-np.arange(len(points)) / nearest))
    return points[np.searchsorted(weights, (np.arange(_PROBES) + 0.5) / _PROBES * weights[-1])]


def shares(evidence: Array) -> tuple[float, float]:
    seen, missing = np.mean(evidence > 0), np.mean(evidence < 0)
    return float(seen), float(missing / (seen + missing + 1e-9))


def yaw_between(rotation: Array, wanted: Array) -> tuple[float, float]:
    """The turn about the vertical that brings `rotation` nearest to `wanted`, and the tilt left."""
    turn = wanted @ rotation.T
    yaw = np.arctan2(turn[1, 0] - turn[0, 1], turn[0, 0] + turn[1, 1])
    return float(yaw), float(np.arccos(turn[2, 2].clip(-1, 1)))
