"""One hypothesis of where a task stands: a demo, a stop in it, and where its things are now.

Costs are negative log probabilities, roughly.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from math import inf, log1p

import numpy as np

from agents.task_model.model import BASE, Placements, Step, Trace
from agents.task_model.survey import Survey
from maniegs.base.arrays import Array
from maniegs.geometry.poses import turn_between, yaw_between
from maniegs.geometry.registration import placed, unplaced, wrapped, yaw_matrix
from maniegs.scene.hand import Hand
from maniegs.scene.scene import Scene

Prior = Callable[[Array], float]  # the network's cost for a next position

# Lengths are metres.
_OFF_COURSE, _OFF_TURN = 0.03, 0.6  # of the hand, which cost 1
_SAME_THING, _NEAR_HAND, _TIED = 0.035, 0.08, 0.015
_THIN, _JAMMED = 0.005, 0.012  # of a finger
_MOST_TRIED, _REACH_STEPS = 5, 8
_EMPTY, _LOOKAHEAD, _BLOCKING = 0.004, 3, 6
# Costs.
TIE = 1.5  # within which the network is asked
_UNSEEN, _UNDONE, _UNVERIFIED, _TAKEN_AGAIN, _BLOCKED = 2.0, 5.0, 1.5, 4.0, 3.0
_LAYOUT, _SWING, _RETURNED = 0.6, 0.35, 0.6


@dataclass(frozen=True, eq=False)
class Course:
    trace: Trace
    stop: int
    placements: Placements = field(default_factory=lambda: {BASE: np.zeros(4)})
    put_down: Sequence[tuple[int, Array]] = ()  # the step and the place of each release so far
    cost: float = 0.0
    misfit: float = 0.0  # the part of it that is the landmarks'
    doubt: float = 0.0  # the part that says that the task does not stand there
    reach: float = 0.0  # and the part that is the joints'
    has_arrived: bool = True  # the hand, where the step before should have left it
    is_verified: bool = False  # something that should have come about by now is seen to have
    fault: str | None = None  # a clause: the most of that

    @property
    def is_over(self) -> bool:
        return self.stop == len(self.trace.steps)

    @property
    def step(self) -> Step:
        return self.trace.steps[self.stop]

    @property
    def progress(self) -> float:
        return self.stop / len(self.trace.steps)

    def target(self, step: int) -> Array | None:
        """None unless its frame is known."""
        known = set(self.trace.steps[step].frame.anchors) <= set(self.placements)
        return self.trace.target(step, self.placements) if known else None

    def charged(self, cost: float) -> "Course":
        return replace(self, cost=self.cost + cost)

    def doubted(self, cost: float, fault: str) -> "Course":
        fault = fault if cost > self.doubt or not self.fault else self.fault
        return replace(self, cost=self.cost + cost, doubt=self.doubt + cost, fault=fault)

    def held_up(self, hand: Hand) -> "Course":
        """Judged by the fingers alone."""
        held = self.trace.held_at(self.stop)
        if held and (hand.is_open or hand.opening < min(_EMPTY, held / 3)):
            # Soft fingers may shut on a thin thing, whose loss then shows in the outcome.
            cost = inf if held > _THIN or hand.is_open else _UNSEEN
            return self.doubted(cost, "the fingers should hold something, and are empty")
        has_grasped = not self.is_over and self.trace.grasp_before(self.stop) is not None
        if has_grasped and not hand.is_open and hand.opening > 1.5 * self.step.opening + _JAMMED:
            return self.doubted(_UNDONE, "the fingers have not closed as far as in the demos")
        if hand.is_open == self.trace.is_open_at(self.stop):
            return self
        can_begin = not self.is_over and self.trace.sets_out(self.stop)
        return self.doubted(
            0.5 + 3 * hand.is_holding if can_begin else inf, "the fingers are not as they were told"
        )

    def settled(self, survey: Survey, prior: Prior | None = None) -> "Course":
        """With the step's anchors found, and judged by the hand's place and by the outcomes."""
        trace, course = self.trace, self
        needed = trace.steps[min(self.stop, len(trace.steps) - 1)].frame.anchors
        for anchor in needed:
            course = course._with(anchor, survey, prior) or course._inferred(anchor, survey.scene)
        for anchor in {each.anchor for each in trace.outcomes if each.states[self.stop] > 0}:
            if anchor not in course.placements:
                course = course._with(anchor, survey) or course
        return course._arrived(survey.scene.hand)._brought_about(survey.scene)

    def looking_ahead(self, survey: Survey) -> "Course":
        """With the anchors of the next few steps too, as far as they can be seen yet."""
        later = (each for step in self.trace.steps[self.stop :] for each in step.frame.anchors)
        course = self
        for anchor in list(dict.fromkeys(later))[:_LOOKAHEAD]:
            if anchor not in course.placements and self.trace.anchors[anchor].stands_at(self.stop):
                course = course._with(anchor, survey) or course.charged(2 * _UNSEEN)
        return course

    def _with(self, anchor: int, survey: Survey, prior: Prior | None = None) -> "Course | None":
        own, old = self.trace.anchors[anchor], self.placements.get(anchor)
        if old is not None and not own.stands_at(self.stop):
            return self  # it has been moved or hidden by now, as in the demo
        if old is not None and (kept := survey.confirmed(own, self.stop, old)) is not None:
            return self._placing(anchor, kept)
        if not own.shows_at(self.stop):
            return None
        options = [
            self._placing(anchor, at, fit)._likely(anchor, survey.scene)
            for at, fit in survey.places(own, self.stop)
        ]
        if old is None and own.spread < _TIED and BASE != own.beside in self.placements:
            options.append(self._placing(anchor, self._expected(anchor, own.beside), 2 * _UNSEEN))
        if old is not None and np.linalg.norm(old[:3] - survey.scene.hand.tip) < _NEAR_HAND:
            options.append(self.charged(_UNSEEN))  # the hand may have come to it early
        options.sort(key=lambda each: each.cost)
        tried: list[Course] = []
        for option in options[:_MOST_TRIED]:
            if option.cost < min((each.cost for each in tried), default=inf) + TIE * bool(prior):
                tried.append(option._reached(survey))
        options = sorted(tried, key=lambda each: each.cost)
        tied = [each for each in options if each.cost < options[0].cost + TIE]
        targets = [] if self.is_over or not prior else [each.target(self.stop) for each in tied]
        places = np.array([each[:3, 3] for each in targets if each is not None])
        if prior and len(places) > 1 and np.ptp(places, axis=0).max() > _SAME_THING:
            costs = [prior(place) for place in places]
            tied = [each.charged(cost - min(costs)) for each, cost in zip(tied, costs, strict=True)]
        return min(tied, key=lambda each: each.cost, default=None)

    def _reached(self, survey: Survey) -> "Course":
        """Judged by whether the joints can take it as far as its frames are known."""
        targets = map(self.target, range(self.stop, len(self.trace.steps)))
        known = [
            each for each in takewhile(lambda each: each is not None, targets) if each is not None
        ]
        untouched = [
            *takewhile(lambda step: not step.motion.arriving, self.trace.steps[self.stop :])
        ]
        reach = survey.reach_cost(known[:_REACH_STEPS], 1 + len(untouched))
        return replace(self, cost=self.cost + reach - self.reach, reach=reach)

    def _placing(self, anchor: int, placement: Array, fit: float = 0) -> "Course":
        placements = {**self.placements, anchor: placement}
        return replace(self, placements=placements, cost=self.cost + fit, misfit=self.misfit + fit)

    def _expected(self, anchor: int, beside: int) -> Array:
        """Where it is, if it lies to the other as it did in the demo."""
        own, then, now = (
            *(self.trace.placements[n] for n in (anchor, beside)),
            self.placements[beside],
        )
        return np.append(placed(unplaced(own[:3], then), now), own[3] + now[3] - then[3])

    def _inferred(self, anchor: int, scene: Scene) -> "Course":
        """A thing that the demo had in hand by now is where the gripper says."""
        own, trace = self.trace.anchors[anchor], self.trace
        if own.stands_at(self.stop) or not self.stop:
            return self.doubted(inf, "something that the task needs is not in view")
        start = trace.steps[self.stop - 1].motion.ends[1]
        yaw = yaw_between(start[:3, :3], scene.hand.pose[:3, :3])[0]
        place = scene.hand.tip + yaw_matrix(yaw) @ (own.placement[:3] - start[:3, 3])
        rise = abs(place[2] - own.placement[2]) / _OFF_COURSE
        return self._placing(anchor, np.append(place, own.placement[3] + yaw), _UNSEEN + rise)

    def _likely(self, anchor: int, scene: Scene) -> "Course":
        """Judged by how like the demo's layout that is, and by how easily the hand gets there."""
        trace, own, at = self.trace, self.trace.anchors[anchor], self.placements[anchor]
        beside, spread = (own.beside, own.spread) if own.beside in self.placements else (BASE, 0.3)
        change = at - self._expected(anchor, beside)
        cost = _LAYOUT * log1p((np.linalg.norm(change[:3]) / (spread + 0.01)) ** 2)
        turn = change[3] if spread < _TIED else (at - own.placement)[3] / 4
        cost += _RETURNED * float(abs(wrapped(turn)))
        put = [place for step, place in self.put_down if step < self.stop]
        if not own.was_put and any(np.linalg.norm(p[:2] - at[:2]) < _SAME_THING for p in put):
            cost += _TAKEN_AGAIN
        steps = [
            n for n in range(self.stop, len(trace.steps)) if trace.steps[n].frame.main == anchor
        ]
        if steps and (first := self.target(steps[0])) is not None:
            before = self.target(steps[0] - 1) if steps[0] > self.stop else None
            cost += _SWING * turn_between(scene.hand.pose if before is None else before, first)
        grasps = [n for n in steps if trace.steps[n].motion.fingers == (True, False)]
        if grasps and scene.hand.is_open and (grasp := self.target(grasps[0])) is not None:
            gripper, points = scene.perception.config.gripper, scene.known.sparse
            points = points[np.abs(points - grasp[:3, 3]).max(1) < _NEAR_HAND]
            met = gripper.before_fingers(points, grasp, scene.hand.opening, 0).sum()
            cost += _BLOCKED * min(1, met / _BLOCKING / 2)
        return self.charged(cost)

    def _arrived(self, hand: Hand) -> "Course":
        trace = self.trace
        if self.cost == inf or (not self.stop and not trace.is_partial):
            return self
        start = trace.steps[max(0, self.stop - 1)].motion.ends[min(1, self.stop)]
        if self.stop and (target := self.target(self.stop - 1)) is not None:
            gap, turn = np.linalg.norm(target[:3, 3] - hand.tip), turn_between(target, hand.pose)
        else:
            gap = abs(start[2, 3] - hand.tip[2]) + _OFF_COURSE / 2
            turn = yaw_between(start[:3, :3], hand.pose[:3, :3])[1]
        cost = float(gap / _OFF_COURSE + turn / _OFF_TURN)
        anywhere = bool(trace.outcomes) if self.is_over else trace.sets_out(self.stop)
        fault = f"the gripper is {1000 * gap:.0f} mm and {np.degrees(turn):.0f}° from its place"
        course = replace(self, has_arrived=bool(gap < _OFF_COURSE / 2))
        return course.doubted(min(cost, 0.5) if anywhere else cost, fault)

    def _brought_about(self, scene: Scene) -> "Course":
        course = self
        for outcome in self.trace.outcomes if self.cost < inf else ():
            wanted, at = outcome.states[self.stop], self.placements.get(outcome.anchor)
            state = 0 if at is None or not wanted else outcome.state_in(scene, at)
            if state == -wanted != 0:
                fault = "has not come about" if wanted > 0 else "has come about already"
                course = course.doubted(_UNDONE, f"what the demos did there {fault}")
            elif wanted > 0 and not state:
                course = course.charged(_UNVERIFIED)
            elif wanted > 0:
                course = replace(course, is_verified=True)
        return course
