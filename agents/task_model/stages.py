"""A task's steps across its demos: which belong together, and the ways in which they are done."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial.transform import Rotation

from agents.task_model.model import BASE, Step, TaskModel, Trace
from maniegs.base.arrays import Array
from maniegs.geometry.poses import turn_between
from maniegs.geometry.registration import placement_matrix
from maniegs.robots.reach import Slack

_SAME_METRES, _SAME_RADIANS = 0.025, np.radians(35)  # between two targets of one mode
_LEAST_SLACK = 0.04  # radians


@dataclass(frozen=True, eq=False)
class Stage:
    """One step of a demo, by default the most typical one, with its like in each of the others."""

    landmark: int | None  # whose frame it follows, or None for the base
    steps: list[Step]
    targets: Array  # [demos, 4, 4], in that frame

    @cached_property
    def modes(self) -> list[int]:
        """Of each demo. The commonest is 0."""
        near = np.array([[_apart(a, b) < 1 for b in self.targets] for a in self.targets])
        modes, left = np.zeros(len(near), int), np.ones(len(near), bool)
        for mode in range(len(near)):
            members = left & near[((near & left).sum(1) * left).argmax()]
            modes[members], left = mode, left & ~members
        return [int(each) for each in modes]

    @property
    def mode_sizes(self) -> list[int]:
        return [count for _, count in sorted(Counter(self.modes).items())]

    @property
    def slack(self) -> Slack:
        """How far the roll and the tilt vary, among the demos that do it as the first does."""
        own = self.targets[[_apart(each, self.targets[0]) < 1 for each in self.targets], :3, :3]
        x, y, z = Rotation.from_matrix(own[0].T @ own).as_rotvec().std(0).round(3).tolist()
        return Slack(max(z, _LEAST_SLACK), max(x, y, _LEAST_SLACK))

    @property
    def error(self) -> float | None:
        """Metres, on the demos that were left out. It is infinite if the thing was not found."""
        errors = sorted(step.error for step in self.steps if step.error is not None)
        return errors[len(errors) // 2] if errors else None

    @property
    def is_precise(self) -> bool:
        """Whether it must be: a target on the way may lie anywhere."""
        motion = self.steps[0].motion
        return motion.grips or (motion.is_last and bool(motion.arriving))


def stages_of(model: TaskModel, typical: Trace | None = None) -> Iterator[Stage]:
    typical = typical or min(model.traces, key=lambda trace: (trace.is_partial, trace.oddness))
    for number, step in enumerate(typical.steps):
        main = step.frame.main
        landmark = None if main == BASE else typical.anchors[main].landmark
        own = np.linalg.inv(placement_matrix(typical.placements[main])) @ step.motion.ends[1]
        mates = [
            mate
            for trace in model.traces
            if trace is not typical and (mate := _mate(trace, typical, number, landmark, own))
        ]
        steps, targets = zip((step, own), *mates, strict=True)
        yield Stage(landmark, list(steps), np.array(targets))


def _mate(
    trace: Trace, typical: Trace, number: int, landmark: int | None, target: Array
) -> tuple[Step, Array] | None:
    """The step with the same use of the fingers that ends nearest to `target`, in that frame."""
    motion = typical.steps[number].motion
    frames = [a.placement for a in trace.anchors if a.landmark == landmark]
    options = [
        (step, np.linalg.inv(placement_matrix(frame)) @ step.motion.ends[1])
        for step in trace.steps
        if step.motion.fingers == motion.fingers and step.motion.is_last >= motion.is_last
        for frame in ([np.zeros(4)] if landmark is None else frames)
    ]
    return min(options, key=lambda pair: np.linalg.norm((pair[1] - target)[:3, 3]), default=None)


def _apart(pose: Array, other: Array) -> float:
    metres = float(np.linalg.norm((pose - other)[:3, 3]))
    return max(metres / _SAME_METRES, turn_between(pose, other) / _SAME_RADIANS)
