"""How well the demos agree in a frame: one demo's targets, carried into the others' scenes."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np

from agents.task_model.learning.demos import Demo
from agents.task_model.model import BASE, Anchor, Blend
from maniegs.base.arrays import Array
from maniegs.geometry.registration import placed, unplaced
from maniegs.geometry.sampling import least_gap

FAR = 0.25  # metres: the gap to a demo that lacks the frame

_MODE_COST, _ANOTHER_MODE = 0.1, 0.06  # a share of the usual gap, up to so many metres


class Agreement:
    def __init__(self, demo: Demo, anchors: Mapping[Demo, Sequence[Anchor]]) -> None:
        self._demo, self._anchors = demo, anchors[demo]
        self._others = {other: theirs for other, theirs in anchors.items() if other is not demo}
        self._then = {BASE: np.zeros(4)} | {n: a.placement for n, a in enumerate(self._anchors)}

    def gaps(self, step: int, frame: Blend) -> list[float]:
        """Metres from its target to the like one of each other demo that has that frame."""
        target, anchors, gaps = self._demo.targets[step], frame.anchors, []
        for other in self._others:
            ways = product(*(self._like(anchor, other) for anchor in anchors))
            nows = ({BASE: np.zeros(4), **dict(zip(anchors, each, strict=True))} for each in ways)
            if places := [frame.carried(target, self._then, now)[:3, 3] for now in nows]:
                gaps.append(other.gap_to(np.array(places), self._demo.motions[step]))
        return gaps

    def spread(self, step: int, frame: Blend) -> float:
        """A frame in which all agree beats one that needs modes."""
        gaps = self.gaps(step, frame)
        gaps += [FAR] * (len(self._others) - len(gaps))
        return typical(gaps) + _MODE_COST * min(float(np.median(gaps or [0])), _ANOTHER_MODE)

    def spread_beside(self, anchor: int, beside: int) -> float:
        """Metres by which one's place varies in the other's frame."""
        local, gaps = unplaced(self._then[anchor][:3], self._then[beside]), []
        for other in self._others:
            places = [placed(local, at) for at in self._like(beside, other)]
            if places and (theirs := self._like(anchor, other)):
                gaps.append(least_gap(np.array(places), np.array(theirs)[:, :3]))
        return float(np.median(gaps)) if len(gaps) > 1 else FAR

    def _like(self, anchor: int, other: Demo) -> list[Array]:
        if anchor == BASE:
            return [np.zeros(4)]
        landmark = self._anchors[anchor].landmark
        return [each.placement for each in self._others[other] if each.landmark == landmark]


def typical(gaps: Sequence[float] | Array) -> float:
    """The mean of the smallest third: the other demos may take another way."""
    return float(np.mean(np.sort(gaps)[: len(gaps) // 3 + 1])) if len(gaps) else 0.0
