"""Correcting the network's pose with the template that fits the scene there."""

from collections.abc import Callable
from dataclasses import replace
from math import inf, log, radians

from agents.acting.limits import limited
from agents.network.heads.prediction import Action, Prediction
from agents.policy import Choice, Policy
from agents.templates.proposal import Proposal
from agents.templates.scenery import Scenery
from agents.templates.template import request_in, yaw_between
from maniegs.perception.frame import Frame
from maniegs.perception.parts import LabelledView

# Costs. To do without a template is dearer if the step is known to have one.
_GOOD, _RUNNER_UP, _NO_TEMPLATE, _NOT_FOUND = 2.0, 1.5, 8.0, 11.0
_CONSULTED, _TURNED = 3, radians(20)


class Refiner:
    """For one episode."""

    def __init__(self, policy: Policy) -> None:
        self._policy, self._scenery = policy, Scenery()

    def refined(
        self, choice: Choice, frame: Frame, views: list[LabelledView], sentence: str
    ) -> Action:
        """The network's action stands unless a template fits. The quickest looks come first."""
        request, config, prediction = request_in(sentence), self._policy.config, choice.prediction
        if not (taught := [each for each in self._policy.templates if request in each.requests]):
            return choice.action
        surfaces = self._scenery.look(views, bool(frame.grip[0]))

        def proposals(action: Action, handicap: float = 0) -> list[Proposal]:
            spread = prediction.spread_at(action.pose.position)
            made = (
                Proposal(each, surfaces, action, spread, handicap, frame.grip, config.scene.gripper)
                for each in taught
            )
            return [each for each in made if each.applies]

        first = proposals(choice.action)
        for each in first:
            each.look_there()
        best = _confirmed(first) or _searched(first, prediction, proposals)
        if best is None:
            return choice.action
        return limited(replace(best.action, pose=best.pose), frame, config)


def _confirmed(proposals: list[Proposal]) -> Proposal | None:
    """One that fits well where the network aims. It may still fit better, or freer, if turned."""
    good = sorted((each for each in proposals if each.cost < _GOOD), key=_cost)[:_CONSULTED]
    for each in good:
        before = each.pose
        each.look_around()
        # The others would be cheaper, but only because they have not noticed.
        if abs(yaw_between(before.rotation.numpy(), each.pose.rotation.numpy())[0]) > _TURNED:
            return each
    return min(good, key=_cost, default=None)


def _searched(
    first: list[Proposal], prediction: Prediction, at: Callable[[Action, float], list[Proposal]]
) -> Proposal | None:
    """Around the network's target, then anywhere, then at its runners-up, until one fits well."""
    tried = list(first)

    def least() -> float:
        return min(map(_cost, tried), default=inf)

    for each in first:
        each.look_around()
    # A target in free space has no template, which is no reason to try the runners-up.
    judged = any(each.finder.fits for each in first)
    if least() >= _GOOD:
        for each in first:
            each.look_anywhere()
    if judged and least() >= _GOOD:
        for action, odds in prediction.pooled(len(prediction.log_weights)).runners_up():
            if (handicap := _RUNNER_UP - log(min(1, odds))) < min(least(), _NO_TEMPLATE):
                for each in at(action[0].to("cpu"), handicap):
                    each.look_around()
                    tried.append(each)
    fitting = (t for t in tried if t.cost < (_NOT_FOUND if t.unmistakable else _NO_TEMPLATE))
    return min(fitting, key=_cost, default=None)


def _cost(proposal: Proposal) -> float:
    return proposal.cost
