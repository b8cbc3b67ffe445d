"""Choosing among the candidates, and how likely the choice is to be right."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, softmax

from agents.config import AgentConfig
from agents.decision.candidates import Candidate
from agents.decision.feasibility import nearest_feasible, straightened
from agents.decision.terms import Terms
from maniegs.base.arrays import Array
from maniegs.scene.scene import Scene

_HIT = 0.03  # metres, within which two candidates are the same answer
_IN_REACH = 0.005  # metres
_AFTER_THE_LAST = 6.0  # times the odds that a task is done


@dataclass(frozen=True, eq=False)
class Posterior:
    candidates: Sequence[Candidate]
    weights: Terms
    after_failure: bool = False  # then the scene may be like none in the demos

    @cached_property
    def terms(self) -> Array:
        """A row for each candidate, and a last one for none of them being right."""
        lost = -0.25 if self.after_failure else 1  # likelier than even a perfect fit
        terms = [each.terms for each in self.candidates]
        return np.array([*terms, Terms(lost=lost, swing=min(each.swing for each in terms))], float)

    @cached_property
    def probabilities(self) -> Array:
        return softmax(-self.terms @ np.array(self.weights))[:-1]

    def choose(self, scene: Scene, config: AgentConfig) -> tuple[Candidate, Array]:
        """The likeliest, or an equal grasp if only that is in reach; and its feasible pose."""
        ranked = [self.candidates[index] for index in np.argsort(-self.probabilities)]
        best, tried = ranked[0], []
        for each in ranked:
            if each is best or (best.equal_to and each.equal_to is best.equal_to):
                withdraws = config.policy.withdraw_straight and each.mode.opens
                wanted = straightened(each.pose, scene) if withdraws else each.pose
                tried.append((each, pose := nearest_feasible(wanted, scene, config)))
                if np.abs(pose - wanted).max() < _IN_REACH:
                    return each, pose
        return tried[0]

    def chance_near(self, position: Array) -> float:
        places = np.array([each.pose[:3, 3] for each in self.candidates])
        return float(self.probabilities @ (np.linalg.norm(places - position, axis=1) < _HIT))


def chance_done(logit: float, finishing: float) -> float:
    """The network's, whose prior is any step's. `finishing`, from -1 to 1, speaks for the end."""
    return float(expit(logit + finishing * np.log(_AFTER_THE_LAST)))
