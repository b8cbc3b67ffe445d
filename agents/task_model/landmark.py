"""A thing that gives steps their frame: its shape and colours, as all the demos together saw it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from maniegs.base.arrays import Array
from maniegs.geometry.registration import unplaced
from maniegs.scene.locating import FINE, ROUGH, thinned
from maniegs.scene.matching import Probes
from maniegs.scene.shape import BAND, Shape

Colours = Sequence[Sequence[float]]  # those that a sentence names, in its order

REACH = 0.16  # metres around its origin, in which it has all its detail

_FEW_PROBES = 10
_TURN_GAIN, _RISE_GAIN, _NOISE_POINTS = 0.04, 0.25, 1.5  # shares and a count of the inliers


@dataclass(frozen=True, eq=False)
class Landmark(Shape):
    """Its origin is the middle of the part that the gripper comes to."""

    pattern: Probes  # where a sentence names the colour, what is left of it without that
    slots: Array  # [N]: which of the named colours each probe has, or -1
    shades: Array  # [N]: how brightly
    has_context: bool  # far things keep their place beside it, and so tell its turn best
    rise: float = 0.0  # metres by which its height varies
    turns: bool = True  # whether the demos show it at more than one turn
    has_lookalikes: bool = False  # in its demos' scenes

    def probes_for(self, named: Colours) -> Probes:
        if not len(named) or (self.slots < 0).all():
            return self.pattern
        known = np.vstack([named, np.zeros((self.slots.max() + 2, 3))])
        colours = self.pattern.colours + known[self.slots] * self.shades[:, None]
        return replace(self.pattern, colours=colours.clip(0, 1))

    def has_colour(self, slot: int) -> bool:
        """Whether the thing itself has that named colour, and not just something beside it."""
        own = (self.slots == slot) & (self.pattern.strictness > 0)
        return bool(
            np.sum(own & (np.linalg.norm(self.pattern.points, axis=1) < REACH / 2)) > _FEW_PROBES
        )

    def registered(self, points: Array, start: Array, level: float, turning: bool = True) -> Array:
        """The placement near `start` that brings most of the seen `points` onto it.

        A round thing fits at any turn, so the turn changes only where that clearly gains. An
        upright face fits at any height, so the same holds for leaving a `level` that no demo left.
        """
        points = points[self.field.is_near(points, start)]
        points = thinned(points[self.encloses(unplaced(points, start))])
        shifted = self.field.fit(points, start, ROUGH, turning=False)
        shifted = self.field.fit(points, shifted, FINE, turning=False)

        def better(usual: Array, other: Array, gain: float, tolerance: float) -> Array:
            before, after = (self.field.overlap(points, each, tolerance) for each in (usual, other))
            return other if after > before * (1 + gain) + _NOISE_POINTS else usual

        found = shifted
        if turning:
            turned = self.field.fit(points, self.field.fit(points, shifted, ROUGH), FINE)
            found = better(shifted, turned, _TURN_GAIN, FINE)
        if self.rise or abs(found[2] - level) > BAND:
            return found
        return better(np.array([*found[:2], level, found[3]]), found, _RISE_GAIN, ROUGH)

    def encloses(self, points: Array) -> Array:
        return np.linalg.norm(points, axis=1) < REACH - BAND
