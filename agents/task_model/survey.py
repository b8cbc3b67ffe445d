"""Where a task's landmarks are in one scene. Each is looked for once, and only when asked for."""

from collections.abc import Iterator, Sequence
from functools import cache
from math import log1p

import numpy as np

from agents.task_model.landmark import Colours
from agents.task_model.model import Anchor, TaskModel
from maniegs.base.arrays import Array
from maniegs.geometry.poses import poses_through
from maniegs.geometry.registration import wrapped
from maniegs.robots.arm import Arm
from maniegs.scene.matching import Match
from maniegs.scene.scene import Scene

# Lengths are metres.
_LEVEL = 0.01  # anchors so close in height share a search
_SAME_OBJECT, _SAME_TURN = 0.025, 0.35
_LEAST_QUALITY = 0.35  # of that in the demo
_STILL_THERE = 0.7
# Costs for a unit of quality. The cameras see one object better than another, so it counts less.
_ABOUT_ONE_OBJECT, _BETWEEN_OBJECTS, _BELOW_USUAL = 30.0, 5.0, 4.0
_UNUSUAL, _ANY_TURN = 0.7, 0.1  # a cost, and radians
OUT_OF_REACH, _STRAYING = 3.5, 4.0
_STRIDES, _BEYOND_HAND, _FEW_POINTS = 6, 0.12, 4
_NOISE, _CLEARLY, _NEVER_TURNED = 0.02, 0.035, 0.1  # the quality that a turn must gain


class Survey:
    def __init__(
        self, scene: Scene, model: TaskModel, named: Colours, arm: Arm | None = None
    ) -> None:
        self.scene, self._model, self._arm = scene, model, arm
        self._probes = cache(lambda landmark: model.landmarks[landmark].probes_for(named))
        self._search, self._turned_to = cache(self._search_at), cache(self._at_turn)

    def places(self, anchor: Anchor, stop: int) -> Iterator[tuple[Array, float]]:
        """Each placement that the anchor may have, with the cost of its fit."""
        key, usual = (anchor.landmark, round(anchor.placement[2] / _LEVEL)), anchor.qualities[stop]
        matches = self._search(*key)
        for index, match in enumerate(matches):
            if match.quality < _LEAST_QUALITY * usual:
                break
            best = next(each for each in matches if _on_one_object(each, match))
            options = [(match, _NOISE)]
            turns = self._model.landmarks[anchor.landmark].turns
            turn = abs(wrapped(match.placement[3] - anchor.placement[3]))
            if match is best and (turn > _SAME_TURN or not turns):  # it may be round
                unturned = self._turned_to(*key, index, round(anchor.placement[3], 2))
                options.append((unturned, _NOISE if turns else _NEVER_TURNED))
            for option, noise in options:
                cost = _ABOUT_ONE_OBJECT * max(0, best.quality - option.quality - noise)
                cost += _BETWEEN_OBJECTS * (matches[0].quality - best.quality)
                cost += _BELOW_USUAL * max(0, 0.9 - best.quality / usual)
                yield option.placement, cost + self._unusual(anchor.landmark, option.placement[3])

    def reach_cost(self, targets: Sequence[Array], unchanged: int) -> float:
        """Of taking the gripper straight from each of these poses to the next.

        At the first few the scene is still `unchanged`, so the arm's links must clear it.
        """
        joints, hand = self.scene.observation.get("joint_positions"), self.scene.hand.pose
        if self._arm is None or joints is None or not (len(joints) and len(targets)):
            return 0.0
        walk = self._arm.walk(joints, hand, poses_through(np.array([hand, *targets]), _STRIDES))
        failed, points = walk.failures.reshape(-1, _STRIDES).any(1).sum(), self.scene.known.sparse
        for target, posture in zip(
            targets[:unchanged], walk.joints[_STRIDES - 1 :: _STRIDES], strict=False
        ):
            others = points[np.linalg.norm(points - target[:3, 3], axis=1) > _BEYOND_HAND]
            failed += self._arm.meets(others, posture).sum() > _FEW_POINTS
        return float(
            OUT_OF_REACH * np.sqrt(failed)
            + _STRAYING * walk.strays[_STRIDES - 1 :: _STRIDES].mean()
        )

    def confirmed(self, anchor: Anchor, stop: int, placement: Array) -> Array | None:
        """The placement, brought up to date; None if the thing is no longer about there."""
        probes, matcher = self._probes(anchor.landmark), self.scene.matcher
        if matcher.rated(probes, placement).quality < _STILL_THERE * anchor.qualities[stop]:
            turning = self._model.landmarks[anchor.landmark].turns
            placement, quality = matcher.improved(probes, placement, turning)
            if quality < _STILL_THERE * anchor.qualities[stop]:
                return None
        return placement

    def turned_anew(self, anchor: Anchor, placement: Array) -> Array:
        """From close by, a small part such as a handle may show that it faces another way."""
        landmark, probes = self._model.landmarks[anchor.landmark], self._probes(anchor.landmark)
        if landmark.has_context or not landmark.turns:
            return placement
        least = self.scene.matcher.improved(probes, placement).quality + _CLEARLY
        matches = self.scene.matcher.search(probes, (placement[2],) * 2, placement, _SAME_OBJECT)
        return matches[0].placement if matches and matches[0].quality > least else placement

    def refined(self, anchor: Anchor, placement: Array) -> Array:
        landmark = self._model.landmarks[anchor.landmark]
        turning = landmark.turns and not landmark.has_context
        return landmark.registered(self.scene.known.points, placement, anchor.placement[2], turning)

    def _unusual(self, landmark: int, yaw: float) -> float:
        """The cost of a turn that no demo had, which is higher the less theirs vary."""
        yaws = self._model.yaws[landmark]
        spread = np.abs(wrapped(yaws - yaws[0])).max() / 2 + _ANY_TURN
        return _UNUSUAL * log1p((np.abs(wrapped(yaws - yaw)).min() / spread) ** 2)

    def _search_at(self, landmark: int, level: int) -> list[Match]:
        reach = self._model.landmarks[landmark].rise + _LEVEL / 2
        heights = level * _LEVEL - reach, level * _LEVEL + reach
        return self.scene.matcher.search(self._probes(landmark), heights, np.zeros(2), np.inf)

    def _at_turn(self, landmark: int, level: int, index: int, yaw: float) -> Match:
        start = np.append(self._search(landmark, level)[index].placement[:3], yaw)
        return self.scene.matcher.improved(self._probes(landmark), start, turning=False)


def _on_one_object(match: Match, other: Match) -> bool:
    return bool(np.linalg.norm(match.placement[:3] - other.placement[:3]) < _SAME_OBJECT)
