"""Correcting the network's pose with the template that fits the scene there."""

from collections.abc import Iterator
from dataclasses import replace
from math import log, pi, radians

import numpy as np
import torch

from agents.acting.limits import bounded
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
_TURNS = np.arange(-6, 6) * pi / 6
_GLIMPSED, _SEEN = 0.1, 0.25  # shares of a template: to try it, and to trust it
_TRIED = 4  # turns of each template
_FARTHEST = 0.025  # metres that a correction may shift
# A cost is a negative log probability. Each of these costs 1:
_SHIFT, _TURN, _MISFIT = 0.01, radians(20), 0.02
_ANY_TURN = 2.5  # the network may take a thing the wrong way round
_GOOD, _NO_TEMPLATE = 1.5, 6.0


class Refiner:
    """For one episode."""

    def __init__(self, policy: Policy) -> None:
        self._policy, self._scenery = policy, Scenery()

    def refined(
        self, choice: Choice, frame: Frame, views: list[LabelledView], sentence: str
    ) -> Action:
        """The network's action stands, unless a template fits at it or at one of its runners-up."""
        request, best, is_open = request_in(sentence), choice.action, bool(frame.grip[0])
        if not (taught := [each for each in self._policy.templates if request in each.requests]):
            return best
        surfaces, least = self._scenery.look(views, is_open), _NO_TEMPLATE
        for action, handicap in _proposals(choice):
            for template in taught:
                if (template.was_open, template.opens) == (is_open, bool(action.flags[0])):
                    for cost, pose in _fits(template, surfaces, action.pose):
                        if handicap + cost < least:
                            best, least = replace(action, pose=pose), handicap + cost
            if least < _GOOD:
                break
        return bounded(best, self._policy.config)


def _proposals(choice: Choice) -> Iterator[tuple[Action, float]]:
    yield choice.action, 0
    prediction = choice.prediction
    for action, odds in prediction.pooled(len(prediction.log_weights)).runners_up():
        if (handicap := _GOOD - log(min(1, odds))) < _NO_TEMPLATE:
            yield action[0].to("cpu"), handicap


def _fits(template: Template, surfaces: Surfaces, pose: Pose) -> Iterator[tuple[float, Pose]]:
    yaw, tilt = yaw_between(template.rotation, pose.rotation.numpy())
    if tilt > _TILT:
        return
    proposed = np.append(pose.position.numpy(), yaw)
    starts = proposed + np.outer(_TURNS, [0, 0, 0, 1])
    seen, missing = np.array([template.evidence(surfaces, start) for start in starts]).T
    order = np.argsort(missing - seen - (_TURNS == 0))[:_TRIED]
    for start in starts[order[seen[order] > _GLIMPSED]]:
        points = template.near(surfaces, start)
        found = template.fitted(points, template.roughly_fitted(points, start))
        shift = np.linalg.norm(found[:3] - proposed[:3])
        if shift > _FARTHEST or template.evidence(surfaces, found)[0] < _SEEN:
            continue
        misfit = max(0, template.misfit(surfaces, points, found) - template.usual_misfit)
        cost = shift / _SHIFT + min(abs(found[3] - yaw) / _TURN, _ANY_TURN) + misfit / _MISFIT
        yield cost, _pose(template, _towards(found, proposed, template.error))


def _towards(found: Array, proposed: Array, error: Array) -> Array:
    """Where the template is unsure, as of the turn about a round thing, the network decides."""
    variances, directions = np.linalg.eigh(error)
    back = difference(proposed, found) @ directions
    return changed(found, directions @ (back * np.minimum(1, variances / (back**2 + 1e-12))))


def _pose(template: Template, placement: Array) -> Pose:
    rotation = yaw_matrix(placement[3]) @ template.rotation
    return Pose(torch.tensor(rotation).float(), torch.tensor(placement[:3]).float())
