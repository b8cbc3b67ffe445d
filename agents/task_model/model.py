"""What is kept of a request's demos. All is in the base's frame."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from agents.motions.motion import FLIP, Motion
from agents.task_model.landmark import Colours, Landmark
from maniegs.base.arrays import Array
from maniegs.geometry.poses import rigid_matrix
from maniegs.geometry.registration import placed, unplaced, wrapped, yaw_matrix
from maniegs.robots.reach import LOOSE
from maniegs.scene.scene import Scene

BASE = -1  # in place of an anchor: the robot's base
Placements = Mapping[int, Array]  # of a trace's anchors, and of the base

_SHOWING, _STANDING = 0.4, 0.7  # of an anchor's best quality
_LEVER = 0.02  # metres
_FLIP_COST = 1.5
_FEWEST_JUDGED, _CLEAR_SHARE = 4, 0.7


@dataclass(frozen=True, eq=False)
class Anchor:
    """A landmark where one demo had it."""

    landmark: int
    placement: Array
    qualities: list[float]  # of its match there, at each stop
    beside: int = BASE  # the earlier anchor from which its place varies least
    spread: float = 1.0  # metres, by which it does
    was_put: bool = False  # the robot had put it there

    def distance_to(self, placement: Array) -> float:
        """In metres, with the turn counted in."""
        turn = _LEVER * wrapped(placement[3] - self.placement[3])
        return float(np.linalg.norm([*(placement - self.placement)[:3], turn]))

    def shows_at(self, stop: int) -> bool:
        """Whether it can be found there, if only in part."""
        return self.qualities[stop] >= _SHOWING * max(self.qualities)

    def stands_at(self, stop: int) -> bool:
        """Whether it is plainly in its place."""
        return self.qualities[stop] >= _STANDING * max(self.qualities)


@dataclass(frozen=True)
class Blend:
    """The frame of a target: one anchor's, a mixture of two, or one's that faces another."""

    first: int
    second: int = BASE
    level: float = 0.0  # the second's share in the horizontal position and the turn
    height: float = 0.0
    faces: bool = False  # the second gives the turn alone, as a goal does to a push

    @property
    def anchors(self) -> list[int]:
        mixed = self.level or self.height or self.faces
        return [each for each in (self.first, self.second)[: 1 + bool(mixed)] if each != BASE]

    @property
    def main(self) -> int:
        return self.second if self.level > 0.5 else self.first

    def carried(self, pose: Array, then: Placements, now: Placements) -> Array:
        """A pose [4, 4] that was taken among the anchors as they were `then`."""
        if self.faces:
            then, now = (
                {self.first: facing(at[self.first], at[self.second])} for at in (then, now)
            )
        pair = self.first, self.second if self.level or self.height else self.first
        start, end = (placed(unplaced(pose[:3, 3], then[each]), now[each]) for each in pair)
        yaw, other = (now[each][3] - then[each][3] for each in pair)
        turn = yaw_matrix(yaw + self.level * float(wrapped(other - yaw)))
        shares = np.array([self.level, self.level, self.height])
        return rigid_matrix(turn @ pose[:3, :3], start + shares * (end - start))


def facing(placement: Array, other: Array) -> Array:
    return np.append(placement[:3], np.arctan2(*(other - placement)[1::-1]))


@dataclass(frozen=True, eq=False)
class Step:
    motion: Motion
    frame: Blend
    spread: float  # metres between its target and the other demos', in that frame
    keyframe: int  # of its episode
    touches: bool  # an action's last value
    opening: float  # of the fingers, as it begins
    held: float  # the opening with which it holds something throughout, or 0
    in_hand: Array | None = None  # [4, 4]: that thing's landmark, in the gripper's frame
    slack: Sequence[float] = LOOSE  # radians by which the demos' roll and tilt vary there
    error: float | None = None  # metres, if its demo was left out for a trial


@dataclass(frozen=True, eq=False)
class Outcome:
    """What some steps bring about: points that appear, or take another colour."""

    anchor: int
    points: Array  # [N, 3], in its frame
    colours: Array | None  # [N, 3], if it is these that tell
    slack: float  # metres by which a seen point may miss one, besides the cameras' blur
    states: list[int]  # at each stop, as `state_in` has them

    def evidence(self, scene: Scene, placement: Array) -> Array:
        slack = self.slack + scene.matcher.blur
        return scene.surfaces.shows(placed(self.points, placement), slack, self.colours)

    def state_in(self, scene: Scene, placement: Array) -> int:
        """1 if it has come about, -1 if it has not, and 0 if the cameras cannot tell."""
        evidence = self.evidence(scene, placement)
        there, judged = np.sum(evidence > 0), np.sum(evidence != 0)
        if judged < max(_FEWEST_JUDGED, len(evidence) / 4):
            return 0
        return int(there > _CLEAR_SHARE * judged) - int(there < (1 - _CLEAR_SHARE) * judged)


@dataclass(frozen=True, eq=False)
class Trace:
    """One demo. Its stops are where its steps begin, and where the last one ends."""

    name: str  # of its file
    fingerprint: str
    named: Colours
    anchors: list[Anchor]
    steps: list[Step]
    outcomes: list[Outcome]
    held_at_end: float
    has_paths: bool
    oddness: float = 0.0  # a prior cost, for being unlike the other demos
    is_partial: bool = False  # it begins in the middle of the task

    @cached_property
    def placements(self) -> Placements:
        return {BASE: np.zeros(4)} | {n: each.placement for n, each in enumerate(self.anchors)}

    def target(self, step: int, now: Placements) -> Array:
        own = self.steps[step]
        return own.frame.carried(own.motion.ends[1], self.placements, now)

    def names(self, colours: Colours) -> bool:
        return np.array_equal(self.named, colours)

    def held_at(self, stop: int) -> float:
        return self.steps[stop].held if stop < len(self.steps) else self.held_at_end

    def is_open_at(self, stop: int) -> bool:
        return self.steps[stop - 1].motion.opens if stop else self.steps[0].motion.was_open

    def sets_out(self, step: int) -> bool:
        """Whether an empty hand leaves for another thing, which it could do from anywhere."""
        if step == 0 or self.grasp_before(step) is not None:
            return not (step or self.held_at(step))
        main = self.steps[step].frame.main
        earlier = {n for each in self.steps[:step] for n in each.frame.anchors}
        return main != BASE and main not in earlier

    def grasp_before(self, step: int) -> int | None:
        """The step that took what this one holds. A thin thing may leave the fingers shut."""
        grips = [each for each in range(step) if self.steps[each].motion.grips]
        if not grips or (motion := self.steps[grips[-1]].motion).opens:
            return None
        return grips[-1] if self.held_at(step) or motion.arriving else None

    def flipped(self, cost: float) -> "Trace":
        """As a gripper with two like fingers could do it just as well."""

        def flipped(step: Step) -> Step:
            in_hand = None if step.in_hand is None else FLIP @ step.in_hand
            return replace(step, motion=step.motion.flipped(), in_hand=in_hand)

        return replace(self, steps=[*map(flipped, self.steps)], oddness=self.oddness + cost)


@dataclass(frozen=True, eq=False)
class TaskModel:
    sentence: str  # of its first demo
    requests: list[str]  # as `request_in` has them
    landmarks: list[Landmark]
    traces: list[Trace]
    leads: bool = True  # left-out demos were explained well enough for it to choose the actions
    has_rivals: bool = False  # several things fitted one step, so the network is asked

    @property
    def asks_network(self) -> bool:
        return self.has_rivals or not self.leads

    @property
    def has_several_colours(self) -> bool:
        return not all(trace.names(self.traces[0].named) for trace in self.traces)

    @property
    def spread(self) -> float:
        """Metres, of its loosest steps."""
        return float(np.quantile([s.spread for trace in self.traces for s in trace.steps], 0.75))

    def has_shown(self, named: Colours) -> bool:
        return any(trace.names(named) for trace in self.traces)

    def knows(self, named: Colours) -> bool:
        """Whether it can tell what these colours ask for."""
        bound = {
            slot for e in self.landmarks for slot in e.slots[e.pattern.strictness > 0].tolist()
        }
        return any(
            len(trace.named) == len(named)
            and all(n in bound or np.allclose(c, trace.named[n]) for n, c in enumerate(named))
            for trace in self.traces
        )

    def raised(self, metres: float) -> "TaskModel":
        up = np.array([0, 0, metres, 0])

        def raised(trace: Trace) -> Trace:
            anchors = [replace(each, placement=each.placement + up) for each in trace.anchors]
            steps = [replace(each, motion=each.motion.raised(metres)) for each in trace.steps]
            return replace(trace, anchors=anchors, steps=steps)

        return replace(self, traces=[*map(raised, self.traces)])

    @cached_property
    def yaws(self) -> list[Array]:
        """Of each landmark, wherever the demos had it."""
        anchors = [anchor for trace in self.traces for anchor in trace.anchors]
        return [
            np.array([each.placement[3] for each in anchors if each.landmark == number])
            for number in range(len(self.landmarks))
        ]

    @cached_property
    def flipped(self) -> "TaskModel":
        return replace(self, traces=[trace.flipped(_FLIP_COST) for trace in self.traces])


def motions_of(models: Sequence[TaskModel]) -> list[Motion]:
    traces = (trace for model in models for trace in model.traces if trace.has_paths)
    return [step.motion for trace in traces for step in trace.steps]
