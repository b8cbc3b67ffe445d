"""Giving each step the frame in which the demos vary least."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import permutations, product

import numpy as np

from agents.task_model.landmark import Landmark
from agents.task_model.learning.agreement import FAR, Agreement
from agents.task_model.learning.demos import Demo
from agents.task_model.learning.discovery import Finding
from agents.task_model.learning.nuclei import remoteness
from agents.task_model.model import BASE, Anchor, Blend
from maniegs.data.paths import PATH_POSITION, subdivided
from maniegs.geometry.registration import placed
from maniegs.geometry.sampling import least_gap
from maniegs.scene.shape import BAND

# Lengths are metres, and so are costs: each is the spread that a frame must save to be worth it.
_DISTANCE_COST = 0.04  # for each metre from the target to the thing
_NEW_COST, _FACING_GAIN, _DOUBT_COST = 0.002, 0.004, 0.01
_LOOSE, _BLEND_GAIN = 0.012, 0.65
_LEVELS, _HEIGHTS = (0, 0.25, 0.5, 0.75), (0, 1)
_SAME_THING, _TAKEN, _OFF_AXIS, _APART = 0.035, 0.03, 0.02, 0.06
_SYMMETRIC = 0.6  # of its quality, which it keeps at another turn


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
    """Of one demo."""

    def __init__(
        self, demo: Demo, anchors: Mapping[Demo, Sequence[Anchor]], landmarks: Sequence[Landmark]
    ) -> None:
        self._demo, self._anchors, self._landmarks = demo, anchors[demo], landmarks
        self._agreement, self._others = Agreement(demo, anchors), len(anchors) - 1
        self._is_symmetric, self._distance = cache(self._fits_turned), cache(self._distance_to)

    def chosen(self) -> list[tuple[Blend, float]]:
        """For each step, with the demos' spread in it."""
        plain = list[tuple[Blend, float]]()
        for step in range(len(self._demo.motions)):
            used = {each for frame, _ in plain for each in frame.anchors}
            spreads = {frame: self._agreement.spread(step, frame) for frame in self._options(step)}
            best = min(spreads, key=lambda frame: spreads[frame] + self._cost(frame, step, used))
            plain.append((best, spreads[best]))
        mains = [BASE, *(frame.first for frame, _ in plain), BASE]
        return [self._blended(n, best, {BASE, *mains[n : n + 3]}) for n, best in enumerate(plain)]

    def with_neighbour(self, anchor: int, earlier: Sequence[int]) -> Anchor:
        """One whose turn is open tells only of what stands on it."""
        place = self._anchors[anchor].placement[:2]
        telling = [
            each
            for each in earlier
            if np.linalg.norm(self._anchors[each].placement[:2] - place) < _OFF_AXIS
            or not self._is_symmetric(each)
        ]
        spreads = {each: self._agreement.spread_beside(anchor, each) for each in (BASE, *telling)}
        beside = min(spreads, key=spreads.__getitem__)
        return replace(self._anchors[anchor], beside=beside, spread=round(spreads[beside], 4))

    def _options(self, step: int) -> Iterator[Blend]:
        known = [n for n in range(len(self._anchors)) if self._is_known(n, step)]
        if taken := [each for each in known if self._is_taken(each, step)]:
            yield from map(Blend, taken)
            return
        yield from map(Blend, (BASE, *known))
        pushed = [each for each in known if self._others > 1 and self._is_pushed(each, step)]
        for first, second in product(pushed, known):
            offset = self._anchors[first].placement - self._anchors[second].placement
            if np.linalg.norm(offset[:2]) > _APART:
                yield Blend(first, second, faces=True)

    def _is_pushed(self, anchor: int, step: int) -> bool:
        """Whether the side from which the hand comes may matter, though the thing does not show it.

        A round thing may be taken, or have something put on it, from any side.
        """
        grips = [n for n, m in enumerate(self._demo.motions) if m.grips and (m.arriving or m.opens)]
        later = min((n for n in grips if n >= step), default=None)
        is_handled = later is not None and self._distance(anchor, later) < 2 * _APART
        is_free = anchor not in self._taken_before(step) and not is_handled
        return is_free and self._leaves_turn_open(anchor, step)

    def _cost(self, frame: Blend, step: int, used: set[int]) -> float:
        """What speaks against it, if the demos agree in it as well as in another."""
        cost = _DISTANCE_COST * self._distance(frame.first, step) - _FACING_GAIN * frame.faces
        cost += _NEW_COST * (frame.first not in used)
        for anchor in frame.anchors:
            own = self._anchors[anchor]
            is_unclear = self._landmarks[
                own.landmark
            ].has_lookalikes and anchor not in self._taken_before(step + 2)
            # What the robot has moved lies wherever it happened to leave it.
            cost += _DOUBT_COST * (
                is_unclear or own.qualities[0] < 0 or self._is_part_of_load(anchor, step)
            )
        return cost

    def _blended(
        self, step: int, best: tuple[Blend, float], anchors: set[int]
    ) -> tuple[Blend, float]:
        """A target on the way from one thing to another follows both."""
        motion = self._demo.motions[step]
        if best[1] < _LOOSE or self._others < 3 or motion.grips or motion.arriving:
            return best
        known = sorted(each for each in anchors if each == BASE or self._is_known(each, step))
        blends = [
            Blend(first, second, level, height)
            for (first, second), level, height in product(permutations(known, 2), _LEVELS, _HEIGHTS)
            if level or height
        ]
        rated = [(each, self._agreement.spread(step, each)) for each in blends]
        better = min(rated, key=lambda pair: pair[1], default=best)
        return better if better[1] < _BLEND_GAIN * best[1] else best

    def _is_known(self, anchor: int, step: int) -> bool:
        return any(self._anchors[anchor].shows_at(stop) for stop in range(step + 1))

    def _is_taken(self, anchor: int, step: int) -> bool:
        """Whether the fingers close about it, wherever they have gone by the time they are shut."""
        motion, own = self._demo.motions[step], self._anchors[anchor]
        if motion.fingers != (True, False) or not (own.shows_at(step) and motion.arriving):
            return False
        return (
            least_gap(subdivided(motion.path)[:, PATH_POSITION], own.placement[None, :3]) < _TAKEN
        )

    def _taken_before(self, step: int) -> set[int]:
        """Any of several like things may be taken, and a round one from any side."""
        grasps = [
            n
            for n, m in enumerate(self._demo.motions[:step])
            if m.grips and m.arriving and not m.opens
        ]
        return {
            a for a in range(len(self._anchors)) for n in grasps if self._distance(a, n) < _APART
        }

    def _is_part_of_load(self, anchor: int, step: int) -> bool:
        """Whether it is joined to what the hand holds, as a box is to its lid."""
        demo, own = self._demo, self._anchors[anchor]
        grasp = max((n for n in range(step) if demo.motions[n].grips), default=None)
        if grasp is None or not demo.held[step] or self._distance(anchor, grasp) < _TAKEN:
            return False
        return not own.shows_at(grasp) or demo.is_joined(own.placement[:3], grasp)

    def _leaves_turn_open(self, anchor: int, step: int) -> bool:
        """Whether it looks the same at turns that would put the target elsewhere."""
        offset = self._demo.targets[step, :2, 3] - self._anchors[anchor].placement[:2]
        return bool(np.linalg.norm(offset) > _OFF_AXIS and self._is_symmetric(anchor))

    def _fits_turned(self, anchor: int) -> bool:
        own, landmark = self._anchors[anchor], self._landmarks[self._anchors[anchor].landmark]
        matcher = self._demo.scenes[int(np.argmax(own.qualities))].matcher
        probes = landmark.probes_for(self._demo.named)
        turned = (own.placement + np.array([0, 0, 0, turn]) for turn in (np.pi / 2, np.pi))
        qualities = (matcher.improved(probes, at, turning=False).quality for at in turned)
        return landmark.turns and max(qualities) > _SYMMETRIC * max(own.qualities)

    def _distance_to(self, anchor: int, step: int) -> float:
        if anchor == BASE:
            return 1.1 * FAR
        pattern = self._landmarks[self._anchors[anchor].landmark].pattern
        points = placed(pattern.points[pattern.solid], self._anchors[anchor].placement)
        return min(FAR, float(np.quantile(remoteness(points, self._demo, step), 0.3)))
