"""Giving each step the frame in which the demos vary least."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations, product

import numpy as np

from agents.task_model.landmark import Landmark
from agents.task_model.learning.demos import Demo
from agents.task_model.learning.discovery import Finding, remoteness, typical
from agents.task_model.model import BASE, Anchor, Blend
from maniegs.base.arrays import Array
from maniegs.data.paths import PATH_POSITION, subdivided
from maniegs.geometry.registration import placed, unplaced
from maniegs.scene.shape import BAND

# Lengths are metres.
_DISTANCE_COST, _FAR = 0.04, 0.25  # of two frames that agree equally, the nearer thing's is taken
_CHANGE_COST = 0.002  # of a frame that no earlier step has had
_LOOSE, _BLEND_GAIN = 0.012, 0.65
_LEVELS, _HEIGHTS = (0, 0.25, 0.5, 0.75), (0, 1)
_SAME_THING, _TAKEN = 0.035, 0.03


def anchors_in(demo: Demo, findings: Sequence[Finding]) -> list[Anchor]:
    """In the order of the steps at which they were found."""
    sightings = [
        (each, number)
        for number, finding in enumerate(findings)
        for each in (*finding.sightings, *finding.further)
        if each.demo is demo
    ]
    anchors: list[Anchor] = []
    for sighting, number in sorted(sightings, key=lambda pair: pair[0].step):
        at, probes = sighting.placement, findings[number].landmark.probes_for(demo.named)
        if all(a.landmark != number or np.abs(a.placement - at)[:3].max() > BAND for a in anchors):
            qualities = [round(s.matcher.rated(probes, at).quality, 2) for s in demo.scenes]
            put = [m.reached[:2] for m in demo.motions[: sighting.step] if m.grips and m.opens]
            was_put = any(np.linalg.norm(each - at[:2]) < _SAME_THING for each in put)
            anchors.append(Anchor(number, at, qualities, was_put=was_put))
    return anchors


class Frames:
    """Of one demo, judged by carrying its targets into the others."""

    def __init__(
        self, demo: Demo, anchors: dict[Demo, list[Anchor]], landmarks: Sequence[Landmark]
    ) -> None:
        self._demo, self._anchors, self._landmarks = demo, anchors[demo], landmarks
        self._others = {other: theirs for other, theirs in anchors.items() if other is not demo}

    def chosen(self) -> list[tuple[Blend, float]]:
        """For each step, with the demos' spread in it."""
        single = list[tuple[Blend, float]]()
        for step in range(len(self._demo.motions)):
            single.append(self._single(step, {frame.first for frame, _ in single}))
        mains = [BASE, *(frame.first for frame, _ in single), BASE]
        return [
            self._blended(step, best, {BASE, *mains[step : step + 3]})
            for step, best in enumerate(single)
        ]

    def with_neighbours(self, anchor: int, earlier: Sequence[int]) -> Anchor:
        own = self._anchors[anchor]

        def spread(beside: int) -> float:
            gaps = [
                _least(places, np.array([each[:3] for each in self._like(anchor, other)]))
                for other, places in self._carried(own.placement[:3], beside).items()
                if self._like(anchor, other)
            ]
            return float(np.median(gaps)) if len(gaps) > 1 else _FAR

        beside = min((BASE, *earlier), key=spread)
        return replace(own, beside=beside, spread=round(spread(beside), 4))

    def _single(self, step: int, used: set[int]) -> tuple[Blend, float]:
        known = [n for n in range(len(self._anchors)) if self._is_known(n, step)]
        taken = [each for each in known if self._is_taken(each, step)]
        spreads = {each: self._spread(step, Blend(each)) for each in taken or (BASE, *known)}
        costs = {
            n: spread + _DISTANCE_COST * self._distance(n, step) + _CHANGE_COST * (n not in used)
            for n, spread in spreads.items()
        }
        best = min(costs, key=costs.__getitem__)
        return Blend(best), spreads[best]

    def _blended(
        self, step: int, best: tuple[Blend, float], anchors: set[int]
    ) -> tuple[Blend, float]:
        """A target on the way from one thing to another follows both."""
        motion = self._demo.motions[step]
        if best[1] < _LOOSE or len(self._others) < 3 or motion.grips or motion.arriving:
            return best
        known = sorted(each for each in anchors if each == BASE or self._is_known(each, step))
        blends = [
            Blend(first, second, level, height)
            for (first, second), level, height in product(permutations(known, 2), _LEVELS, _HEIGHTS)
            if level or height
        ]
        rated = [(each, self._spread(step, each)) for each in blends]
        better = min(rated, key=lambda pair: pair[1], default=best)
        return better if better[1] < _BLEND_GAIN * best[1] else best

    def gaps(self, step: int, frame: Blend) -> list[float]:
        """Metres from its target to the like one of each other demo that has that frame."""
        target, shares = self._demo.targets[step, :3, 3], [frame.level, frame.level, frame.height]
        firsts, seconds = (self._carried(target, each) for each in (frame.first, frame.second))
        return [
            _least(
                (start[:, None] + shares * (seconds[other] - start[:, None])).reshape(-1, 3),
                other.counterparts(self._demo, step),
            )
            for other, start in firsts.items()
            if other in seconds
        ]

    def _spread(self, step: int, frame: Blend) -> float:
        gaps = self.gaps(step, frame)
        return typical(gaps + [_FAR] * (len(self._others) - len(gaps)))

    def _carried(self, point: Array, anchor: int) -> dict[Demo, Array]:
        """Where the point would be in each other demo, for each such thing in it."""
        local = point if anchor == BASE else unplaced(point, self._anchors[anchor].placement)
        places = {o: [placed(local, at) for at in self._like(anchor, o)] for o in self._others}
        return {other: np.array(each) for other, each in places.items() if each}

    def _like(self, anchor: int, other: Demo) -> list[Array]:
        if anchor == BASE:
            return [np.zeros(4)]
        landmark = self._anchors[anchor].landmark
        return [each.placement for each in self._others[other] if each.landmark == landmark]

    def _is_known(self, anchor: int, step: int) -> bool:
        return any(self._anchors[anchor].shows_at(stop) for stop in range(step + 1))

    def _is_taken(self, anchor: int, step: int) -> bool:
        """Whether the fingers close about it, wherever they have gone by the time they are shut."""
        motion = self._demo.motions[step]
        if anchor == BASE or motion.fingers != (True, False):
            return False
        own, way = self._anchors[anchor], subdivided(motion.path)[:, PATH_POSITION]
        return own.shows_at(step) and _least(way, own.placement[None, :3]) < _TAKEN

    def _distance(self, anchor: int, step: int) -> float:
        if anchor == BASE:
            return 1.1 * _FAR
        own = self._anchors[anchor]
        pattern = self._landmarks[own.landmark].pattern
        points = placed(pattern.points[pattern.solid], own.placement)
        distance = min(_FAR, float(np.quantile(remoteness(points, self._demo, step), 0.3)))
        # What the robot has moved lies wherever it happened to leave it.
        return distance + _FAR * (own.qualities[0] < 0 or self._is_part_of_load(anchor, step))

    def _is_part_of_load(self, anchor: int, step: int) -> bool:
        """Whether it is joined to what the hand holds, as a box is to its lid."""
        demo, own = self._demo, self._anchors[anchor]
        grasp = max((n for n in range(step) if demo.motions[n].grips), default=None)
        if grasp is None or not demo.held[step] or self._distance(anchor, grasp) < _TAKEN:
            return False
        return not own.shows_at(grasp) or demo.is_joined(own.placement[:3], grasp)


def _least(points: Array, others: Array) -> float:
    return float(np.sqrt(np.square(points[:, None] - others).sum(-1).min()))
