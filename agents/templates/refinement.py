"""Correcting the network's pose with the template that fits the scene there."""

from collections.abc import Iterator
from dataclasses import replace
from math import log, log1p, pi, radians, remainder

import numpy as np
import torch

from agents.acting.limits import limited
from agents.network.heads.prediction import Action
from agents.policy import Choice, Policy
from agents.templates.scenery import Scenery
from agents.templates.template import Template, request_in, yaw_between
from maniegs.base.arrays import Array
from maniegs.geometry.registration import changed, difference, yaw_matrix
from maniegs.geometry.rigid import Pose
from maniegs.perception.frame import Frame
from maniegs.perception.parts import LabelledView
from maniegs.perception.surfaces import Surfaces

_TILT = radians(20)
_SEEN = 0.25  # the share of a template that must be
_RISE = 0.015  # metres. A template that fits farther above or below belongs to another step
_SEARCH_RESULTS = 4
_SHARP = 0.0015  # metres of a template's own error. With more, a search may find it by chance
# Costs are like negative log probabilities. The network's errors have long tails.
_TAIL, _TURN, _MISFIT = 2.0, radians(10), 0.006
_UNCHANGED, _GOOD, _RUNNER_UP, _NO_TEMPLATE = 1.5, 2.0, 1.5, 8.0


class Refiner:
    """For one episode."""

    def __init__(self, policy: Policy) -> None:
        self._policy, self._scenery = policy, Scenery()

    def refined(
        self, choice: Choice, frame: Frame, views: list[LabelledView], sentence: str
    ) -> Action:
        """The network's action stands, unless a template fits there or at a runner-up."""
        request, best, is_open = request_in(sentence), choice.action, bool(frame.grip[0])
        if not (taught := [each for each in self._policy.templates if request in each.requests]):
            return best
        surfaces, least = self._scenery.look(views, is_open), _NO_TEMPLATE
        judged = False
        for action, handicap, searching in _attempts(choice):
            fingers = is_open, bool(action.flags[0])
            spread = choice.prediction.spread_at(action.pose.position)
            for template in taught:
                if handicap < least and (template.was_open, template.opens) == fingers:
                    for cost, pose in _fits(template, surfaces, action.pose, spread, searching):
                        judged = True
                        if handicap + cost < least:
                            best, least = replace(action, pose=pose), handicap + cost
            # A target in free space has no template, which is no reason to try the runners-up.
            if least < _GOOD or (searching and not judged):
                break
        return limited(best, frame, self._policy.config)


def _attempts(choice: Choice) -> Iterator[tuple[Action, float, bool]]:
    """Where to look, at what cost, and whether to search around there too. The quickest first."""
    yield choice.action, 0, False
    yield choice.action, 0, True
    prediction = choice.prediction
    for action, odds in prediction.pooled(len(prediction.log_weights)).runners_up():
        yield action[0].to("cpu"), _RUNNER_UP - log(min(1, odds)), True


def _fits(
    template: Template, surfaces: Surfaces, pose: Pose, spread: float, searching: bool
) -> Iterator[tuple[float, Pose]]:
    yaw, tilt = yaw_between(template.rotation, pose.rotation.numpy())
    if tilt > _TILT:
        return
    proposed = np.append(pose.position.numpy(), yaw)

    def misfit(points: Array, placement: Array) -> float:
        excess = template.misfit(surfaces, points, placement) - template.usual_misfit
        return max(0, excess) / (_MISFIT + template.usual_misfit / 3)

    starts = (
        template.likely_placements(surfaces, proposed, _SEARCH_RESULTS) if searching else [proposed]
    )
    for start in starts:
        if (seen := template.evidence(surfaces, start)[0]) < _SEEN / 3:
            continue
        points = template.near(surfaces, start)
        if seen > _SEEN and not searching:  # a large correction needs evidence against the network
            yield _UNCHANGED + misfit(points, proposed), pose
        found = template.fitted(points, start)
        shift, turn = found[:3] - proposed[:3], remainder(found[3] - yaw, 2 * pi)
        if abs(shift[2]) > _RISE or template.evidence(surfaces, found)[0] < _SEEN:
            continue
        found[3] = yaw + turn
        cost = _TAIL * log1p(shift @ shift / (2 * spread) ** 2) + log1p(abs(turn) / _TURN)
        cost += misfit(points, found) + searching * log1p(np.trace(template.error) / _SHARP**2)
        yield cost, _pose(template, _towards(found, proposed, template.error))


def _towards(found: Array, proposed: Array, error: Array) -> Array:
    """Where the template is unsure, as of the turn about a round thing, the network decides."""
    variances, directions = np.linalg.eigh(error)
    back = difference(proposed, found) @ directions
    return changed(found, directions @ (back * np.minimum(1, variances / (back**2 + 1e-12))))


def _pose(template: Template, placement: Array) -> Pose:
    rotation = yaw_matrix(placement[3]) @ template.rotation
    return Pose(torch.tensor(rotation).float(), torch.tensor(placement[:3]).float())
