"""Correcting the network's pose with the template that fits the scene there."""

from dataclasses import replace
from math import inf, log

from agents.acting.limits import limited
from agents.network.heads.prediction import Action
from agents.policy import Choice, Policy
from agents.templates.proposal import Proposal
from agents.templates.scenery import Scenery
from agents.templates.template import request_in
from maniegs.perception.frame import Frame
from maniegs.perception.parts import LabelledView

# Costs. To do without a template is dearer if the step is known to have one.
_GOOD, _RUNNER_UP, _NO_TEMPLATE, _NOT_FOUND = 2.0, 1.5, 8.0, 11.0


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

        def least() -> float:
            return min((each.cost for each in tried), default=inf)

        tried = proposals(choice.action)
        for each in tried:
            each.look_there()
        for each in sorted(tried, key=lambda each: each.cost):
            each.look_around()
            if least() < _GOOD:
                break
        # A target in free space has no template, which is no reason to try the runners-up.
        judged = any(each.finder.fits for each in tried)
        for each in tried:
            if least() >= _GOOD:
                each.look_anywhere()
        if judged and least() >= _GOOD:
            for action, odds in prediction.pooled(len(prediction.log_weights)).runners_up():
                if (handicap := _RUNNER_UP - log(min(1, odds))) < min(least(), _NO_TEMPLATE):
                    for each in proposals(action[0].to("cpu"), handicap):
                        each.look_around()
                        tried.append(each)
        best = min(tried, key=lambda each: each.cost, default=None)
        if best is None or best.cost >= (_NOT_FOUND if best.unmistakable else _NO_TEMPLATE):
            return choice.action
        return limited(replace(best.action, pose=best.pose), frame, config)
