"""What stands in the same place around one target in several demos."""

from dataclasses import dataclass
from functools import cached_property
from math import pi

import numpy as np
from scipy.spatial import KDTree

from agents.language.matching import colours_of, neutral
from maniegs.base.arrays import Array
from maniegs.geometry.poses import yaw_between
from maniegs.geometry.sampling import one_per_cell
from maniegs.scene.locating import ROUGH
from maniegs.scene.shape import BAND, Shape
from maniegs.scene.surfaces import SPARSE

REACH = 0.17  # metres of a template, around its target
GRAIN = 0.0005  # metres, of which its coordinates are multiples
SAME_LEVEL = 0.018  # metres of height, within which two targets may be of one step
SAME_TILT = np.radians(10)

_AHEAD = 0.4  # a target often hovers over its object, so distance in that direction counts less
_PROBES = 120
_NEAREST_CELLS = 160  # which weigh most when a template is compared with a scene


@dataclass(frozen=True, eq=False)
class Template(Shape):
    """Its axes are the base's as in one of its demos, and the target is at its origin.

    The core is what all of its demos show, and the fringe what only some do.
    """

    requests: list[str]  # that its demos were given, as `request_in` has them
    was_open: bool
    opens: bool
    rotation: Array  # [3, 3], of the gripper at the target
    # How well it is found in a demo that it was not made from:
    error: Array  # [4, 4], the second moments of the `difference` from its true placement
    usual_residual: float = 0.0
    usual_margin: float = 0.0
    hue: tuple[float, ...] = (0, 0, 0)
    hue_spread: float = 1.0  # large if its colour varies
    # Its targets' height, if no other step and no other object could be taken for it there.
    unique_at: float | None = None
    largest_turn: float = pi  # of the gripper on its way to the target, as far as demos show

    def applies(self, was_open: bool, opens: bool, target: Array) -> bool:
        """Whether a step to the pose `target` has its tilt and its use of the fingers."""
        tilt = yaw_between(self.rotation, target[:3, :3])[1]
        return (was_open, opens) == (self.was_open, self.opens) and tilt <= 2 * SAME_TILT

    def is_due_at(self, height: float) -> bool:
        """Whether a step that it applies to can be no other than its own, by the height."""
        return self.unique_at is not None and abs(self.unique_at - height) < SAME_LEVEL

    @cached_property
    def is_small(self) -> bool:
        """Whether it holds all of its object, which then looks the same in any scene."""
        return bool(
            np.ptp(np.quantile(self.core, [0.02, 0.98], axis=0), axis=0).max() < 0.75 * REACH
        )

    @property
    def is_round(self) -> bool:
        """Whether its trials left its turn open."""
        return bool(self.error[3, 3] > ROUGH**2)

    @cached_property
    def probes(self) -> Array:
        return probes(self.core, self.rotation, _NEAREST_CELLS)

    def encloses(self, points: Array) -> Array:
        return remoteness(points, self.rotation) < REACH - BAND

    @cached_property
    def tree(self) -> KDTree:
        return KDTree(np.concatenate([self.core, self.fringe]))

    @cached_property
    def footprint(self) -> KDTree:
        return KDTree(self.core[:, :2])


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
