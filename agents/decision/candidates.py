"""The poses that the gripper could take next: each template's fits, and the network's own."""

from dataclasses import dataclass, replace
from math import inf, log, log1p, pi, remainder

import numpy as np

from agents.decision.feasibility import blocked_share
from agents.decision.terms import Terms
from agents.network.heads.prediction import Mode
from agents.templates.fit import Fit
from agents.templates.template import SAME_TILT, Template
from maniegs.base.arrays import Array
from maniegs.geometry.poses import rigid_matrix, turn_between, yaw_between
from maniegs.geometry.registration import changed, difference, yaw_matrix
from maniegs.scene.hand import Hand
from maniegs.scene.locating import FINE
from maniegs.scene.scene import Scene
from maniegs.scene.shape import BAND

SHIFT_FLOOR = 1.5  # the most that a shift counts, if only one object fits the step

_SCATTER = np.array([2, 2, 0.7, 4])  # of the network's x, y, z and turn, in its own spreads


@dataclass(frozen=True, eq=False)
class Candidate:
    pose: Array  # [4, 4]
    mode: Mode
    terms: Terms
    fit: Fit | None = None
    equal_to: "Candidate | None" = None  # shared by the grasps among which feasibility decides

    def cost(self, weights: Terms) -> float:
        return float(np.dot(weights, self.terms))

    def is_at(self, other: "Candidate") -> bool:
        near = np.linalg.norm(self.pose[:3, 3] - other.pose[:3, 3]) < BAND
        return bool(near and turn_between(self.pose, other.pose) < 2 * SAME_TILT)

    def with_terms(self, **terms: float) -> "Candidate":
        return replace(self, terms=self.terms._replace(**terms))


def aim_of(mode: Mode, template: Template) -> Array:
    """The template's placement, if the network is right."""
    return np.append(mode.pose[:3, 3], yaw_between(template.rotation, mode.pose[:3, :3])[0])


def unaided(mode: Mode, hand: Hand, seen: bool, due: bool) -> Candidate:
    terms = Terms(
        mass=-log(mode.mass),
        swing=_swing(hand, mode.pose),
        unaided=1,
        unexplained=seen and not due,
        due=due,
        spread=log1p(mode.spread / BAND),
    )
    return Candidate(mode.pose, mode, terms)


def fitted(fit: Fit, mode: Mode, hand: Hand) -> Candidate:
    template, scatter = fit.template, mode.spread * _SCATTER
    aim = aim_of(mode, template)
    found = np.append(fit.placement[:3], aim[3] + remainder(fit.placement[3] - aim[3], 2 * pi))
    x, y, z, _ = np.square((found - aim) / scatter)

    # The product of two Gaussians. The network's has long tails, so it widens to reach the fit.
    back = difference(aim, found)
    networks = np.diag(np.square(scatter / 2)) + np.outer(back, back)
    placement = changed(found, template.error @ np.linalg.solve(template.error + networks, back))
    pose = rigid_matrix(yaw_matrix(placement[3]) @ template.rotation, placement[:3])

    terms = Terms(
        mass=-log(mode.mass),
        shift=min(log1p(x + y), SHIFT_FLOOR if template.is_due_at(aim[2]) else inf),
        rise=log1p(z),
        turn=log1p(abs(found[3] - aim[3]) / SAME_TILT),
        residual=log1p(fit.excess_residual**2),
        margin=log1p(fit.excess_margin**2),
        hue=log1p(fit.excess_hue**2),
        vagueness=log1p(template.error.diagonal()[:3].sum() / FINE**2),
        swing=_swing(hand, pose),
    )
    return Candidate(pose, mode, terms, fit)


def on_one_object(fits: list[Fit], mode: Mode, scene: Scene) -> list[Candidate]:
    """Between rolls of the wrist, the fit and feasibility know better than the network.

    But the roll of closed fingers may be the task, and that about a round thing may serve a later
    step. There the network's stands, unless no demo turned so far.
    """
    hand, template = scene.hand, fits[0].template
    own = {fitted(fit, mode, hand): fit for fit in fits}
    best = min(own, key=lambda each: each.terms.shift + each.terms.turn + each.terms.margin)
    rolls = [each for each in own if each.pose[:3, 2] @ best.pose[:3, 2] > np.cos(SAME_TILT)]
    equals = [each for each in rolls if each.terms.margin < best.terms.margin + 1]
    too_far = turn_between(hand.pose, best.pose) > template.largest_turn
    any_roll = too_far or (hand.is_open and not template.is_round)
    blocked = {each: blocked_share(own[each], each.pose, scene) for each in rolls}

    def rated(each: Candidate) -> Candidate:
        # Only beside its equals, or a named object in a tight spot would lose to another.
        each = replace(each, equal_to=best if each in equals else None).with_terms(
            blocked=max(0, blocked[each] - min(blocked[other] for other in equals))
        )
        turn, swing = min(roll.terms.turn for roll in rolls), turn_between(hand.pose, each.pose)
        return each.with_terms(turn=turn, swing=swing) if any_roll else each

    return [rated(each) if each in rolls else each for each in own]


def _swing(hand: Hand, pose: Array) -> float:
    return turn_between(hand.pose, pose) if hand.is_open else 0.0
