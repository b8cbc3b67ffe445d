"""How likely an action's position is to be the one that a demonstrator would have chosen."""

from math import log1p

import torch

from agents.policy import Choice

HIT = 0.03  # metres

# Log odds, by logistic regression on clean and disturbed validation steps of an RLBench policy.
_OVERCONFIDENCE, _PER_STRANGENESS = 0.95, 0.3
_IN_DOUBT = 0.25  # not fitted: no demo says what is right where the request is unclear


def confidence(choice: Choice, strangeness: float, request_in_doubt: bool) -> float:
    """The network's own chance of a hit, corrected. `strangeness` is that of the scene."""
    prediction = choice.prediction
    position = choice.action.pose.position.to(prediction.log_weights.device)
    chances = prediction.chance_near(position.expand(len(prediction.log_weights), 3), HIT)
    odds = chances.mean().logit(1e-3) - _OVERCONFIDENCE - _PER_STRANGENESS * log1p(strangeness)
    return float(torch.sigmoid(odds)) * (_IN_DOUBT if request_in_doubt else 1)
