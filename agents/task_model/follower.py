"""Carrying out a task by following one of its demos, and going back when the scene says so."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import exp, inf

import numpy as np

from agents.config import AgentConfig
from agents.motions.motion import Motion
from agents.task_model.course import Course, Prior
from agents.task_model.in_hand import pose_in_hand
from agents.task_model.landmark import Colours
from agents.task_model.model import BASE, Step, TaskModel, motions_of
from agents.task_model.survey import OUT_OF_REACH, Survey
from maniegs.base.arrays import Array
from maniegs.evaluation.rollout import Status
from maniegs.geometry.poses import rigid_matrix, turn_between
from maniegs.scene.scene import Scene

_RETRIES = 3
_SAME_METRES, _SAME_RADIANS = 0.002, 0.15  # of a motion that is tried again
_DEEPER = 0.003  # metres, each time
_SAME_STOP = 0.02  # of a demo
# Costs.
_JUMP = 3.0  # to another stop than the next
_OTHER_COLOURS, _FAILED_BEFORE = 2.5, 2.0
_LOST = 20.0


@dataclass(frozen=True, eq=False)
class Way:
    step: Step
    others: Sequence[Motion]  # of all the demos
    is_shown: bool  # its demo has paths
    sets_out: bool  # the gripper may be anywhere
    is_barred: bool  # the joints' limits or the arm's links would stop it, now or soon


@dataclass(frozen=True, eq=False)
class Guidance:
    status: Status
    confidence: float = 0.0
    failure: str | None = None  # a sentence. With "hold", the reason
    target: Array = field(default_factory=lambda: np.eye(4))
    way: Way | None = None


class Follower:
    """For one episode."""

    def __init__(self, model: TaskModel, named: Colours, config: AgentConfig) -> None:
        self._model, self._named, self._corrects = model, named, config.policy.in_hand
        self._arm = (
            config.scene.robot_arm if config.policy.keep_in_reach and config.scene.arm else None
        )
        self._variants = [
            model,
            *[model.flipped] * bool(self._arm and config.scene.fixed_finger is None),
        ]
        self._course: Course | None = None  # as it should be at the next look
        self._failures = 0
        self._tried: list[Array] = []  # the targets at which it has touched things, in this attempt
        self._failed: list[Array] = []
        self._is_blocked = False  # the last failure was that the gripper did not arrive
        self._grasp: Array | None = None  # the pose in which the fingers closed
        self._slip = np.eye(4)  # from the demo's pose in the hand to the present one

    def guide(self, scene: Scene, prior: Prior | None) -> Guidance:
        survey, before = Survey(scene, self._model, self._named, self._arm), self._course
        course = expected = before and self._judged(before, survey, prior)
        if course is None or course.doubt >= _JUMP:
            course = self._best(survey, prior, expected)
        failure = None
        if expected and course is not expected and course.progress < expected.progress - _SAME_STOP:
            failure = f"The last action did not do what was expected: {expected.fault or _UNLIKE}."
            self._failures, self._failed = self._failures + 1, self._failed + self._tried
            self._tried, self._is_blocked = [], not expected.has_arrived
        if course.cost > _LOST:
            cause = (expected or course).fault or _UNLIKE
            return Guidance("hold", failure=f"No step of the demos fits: {cause}.")
        if self._failures > _RETRIES:
            cause = failure or "The last action did not do what was expected."
            return Guidance("hold", failure=f"{cause} It has been tried {1 + _RETRIES} times.")
        confidence = exp(-course.misfit / 4) / (1 + self._failures)
        if course.is_over:
            self._course, self._failures = course, 0
            return Guidance("done", confidence)
        course = self._refined(course, survey)
        target, trace = self._aimed(course, scene), course.trace
        self._advance(course, target)
        others = next(motions_of([each]) for each in self._variants if trace in each.traces)
        anew = trace.sets_out(course.stop)
        # Only on its way out could a planner bend the arm otherwise.
        is_barred = anew and course.reach >= OUT_OF_REACH
        way = Way(course.step, others, trace.has_paths, anew, is_barred)
        return Guidance("move", confidence, failure, target, way)

    def _judged(self, course: Course, survey: Survey, prior: Prior | None) -> Course:
        course = replace(
            course,
            cost=0.0,
            misfit=course.misfit / 2,
            doubt=0.0,
            reach=0.0,
            has_arrived=True,
            fault=None,
        )
        course = course.held_up(survey.scene.hand)
        return course if course.cost == inf else course.settled(survey, prior)

    def _best(self, survey: Survey, prior: Prior | None, expected: Course | None) -> Course:
        """The likeliest of all. Those that cannot win are not looked at."""
        # An end that is in doubt is no end.
        best = (
            expected
            if expected and not expected.is_over
            else Course(self._model.traces[0], 0).doubted(inf, _ABSENT)
        )
        for start in sorted(self._starts(survey.scene, expected), key=lambda each: each.cost):
            if (
                start.cost >= best.cost
                or (course := start.settled(survey, prior)).cost >= best.cost
            ):
                continue
            if course.is_over and (course.doubt >= _JUMP or not course.is_verified):
                continue  # only the steps themselves could vouch for that
            ahead = course.looking_ahead(survey)
            cost = ahead.cost + _FAILED_BEFORE * any(map(self._has_failed, _contacts(ahead)))
            if not (expected or course.is_verified or course.stop == 0):
                cost += _JUMP  # nothing says that a task is under way when the agent first looks
            if cost < best.cost:
                best = replace(course, cost=cost, misfit=ahead.misfit)
        return best

    def _starts(self, scene: Scene, expected: Course | None) -> Iterator[Course]:
        alike = {t.fingerprint for t in self._model.traces if t.names(self._named)}
        taken = expected and (expected.trace, expected.stop)
        has_lost = expected and expected.trace.held_at(expected.stop) and not scene.hand.is_holding
        has_let_go = expected and expected.trace.is_open_at(expected.stop)  # if only halfway
        for trace in (trace for each in self._variants for trace in each.traces):
            odd = trace.oddness + _OTHER_COLOURS * (bool(alike) and trace.fingerprint not in alike)
            for stop in range(len(trace.steps) + 1):
                begins = not (expected or stop or trace.is_partial)
                course = Course(trace, stop, cost=odd + _JUMP * (not begins))
                if expected:
                    course = replace(course, put_down=expected.put_down)
                if expected and trace is expected.trace:  # what cannot be seen now is remembered
                    kept = {
                        anchor: at
                        for anchor, at in expected.placements.items()
                        if anchor == BASE or not trace.anchors[anchor].stands_at(stop)
                    }
                    course = replace(course, placements=kept)
                # Fingers that have lost their thing are like those of a demo that holds a thin one.
                anew = trace.is_open_at(stop) or (not course.is_over and trace.sets_out(stop))
                is_empty = (has_lost and not anew) or (has_let_go and trace.held_at(stop))
                if not is_empty and (trace, stop) != taken:
                    yield course.held_up(scene.hand)

    def _refined(self, course: Course, survey: Survey) -> Course:
        placements = dict(course.placements)
        for anchor in course.step.frame.anchors:
            if (own := course.trace.anchors[anchor]).stands_at(course.stop):
                if course.step.motion.fingers == (True, False):
                    placements[anchor] = survey.turned_anew(own, placements[anchor])
                placements[anchor] = survey.refined(own, placements[anchor])
        return replace(course, placements=placements)

    def _aimed(self, course: Course, scene: Scene) -> Array:
        """The step's target, for the thing as it lies in the hand, and unlike one that failed."""
        trace, step = course.trace, course.step
        target, grasp = (
            trace.target(course.stop, course.placements),
            trace.grasp_before(course.stop),
        )
        if grasp is None or grasp == course.stop - 1:
            self._grasp, self._slip = None if grasp is None else scene.hand.pose, np.eye(4)
        if self._corrects and grasp is not None and step.in_hand is not None:
            anchor = trace.anchors[trace.steps[grasp].frame.main]
            taken = trace.steps[grasp].motion.ends[1] if self._grasp is None else self._grasp
            landmark, expected = self._model.landmarks[anchor.landmark], self._slip @ step.in_hand
            self._slip = pose_in_hand(landmark, scene, taken, expected) @ np.linalg.inv(
                step.in_hand
            )
            target = target @ np.linalg.inv(self._slip)
        # What fell short goes a little deeper, and what was blocked a little less deep.
        while step.motion.arriving and self._has_failed(target):
            nudge = -_DEEPER if self._is_blocked else _DEEPER
            target = target @ rigid_matrix(np.eye(3), np.array([0, 0, nudge]))
        return target

    def _advance(self, course: Course, target: Array) -> None:
        motion, put = course.step.motion, [e for e in course.put_down if e[0] < course.stop]
        if course.trace.sets_out(course.stop):
            self._tried = []
        if motion.arriving and not course.step.held:
            self._tried.append(target)
        if motion.opens and (grasp := course.trace.grasp_before(course.stop)) is not None:
            taken = course.trace.steps[grasp]
            middle = np.append(course.trace.placements[taken.frame.main][:3], 1)
            put.append((course.stop, (target @ np.linalg.inv(taken.motion.ends[1]) @ middle)[:3]))
        self._course = replace(course, stop=course.stop + 1, put_down=put)

    def _has_failed(self, target: Array) -> bool:
        return any(
            np.linalg.norm((target - each)[:3, 3]) < _SAME_METRES
            and turn_between(target, each) < _SAME_RADIANS
            for each in self._failed
        )


_UNLIKE = "the scene is like no demo's"
_ABSENT = "something that the task needs is not in view"


def _contacts(course: Course) -> list[Array]:
    """The targets ahead at which it touches something, as far as their frames are known."""
    steps = range(course.stop, len(course.trace.steps))
    targets = (course.target(n) for n in steps if course.trace.steps[n].motion.arriving)
    return [each for each in targets if each is not None]
