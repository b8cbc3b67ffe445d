"""Figures on held-out episodes, taken now and then during training."""

from collections.abc import Callable, Sequence

import numpy as np

from agents.config import AgentConfig
from agents.learning.action_errors import ActionError, summarise
from agents.learning.transitions import Transition, keyframe_transitions
from agents.policy import Policy
from maniegs.base.console import track
from maniegs.data.episode import Episode

# It is given the policy in training, and then those that were kept for earlier tasks.
Validator = Callable[[Sequence[Policy], Sequence[Episode]], Callable[[], dict[str, float]]]

_SAMPLES = 400


def action_validator(
    policies: Sequence[Policy], episodes: Sequence[Episode]
) -> Callable[[], dict[str, float]]:
    policy = policies[0]
    samples = spread_samples(episodes, policy.config, _SAMPLES)

    def validate() -> dict[str, float]:
        errors = []
        for sample in samples:
            action, _ = policy.decide(sample.now.frame, sample.instructions[0], sample.step)
            errors.append(ActionError.between(action, sample.action))
        return {name: value for name, value in summarise(errors).items() if name != "samples"}

    return validate


def spread_samples(
    episodes: Sequence[Episode], config: AgentConfig, about: int
) -> list[Transition]:
    """The steps of an even spread of the episodes."""
    total = sum(len(episode.keyframes) for episode in episodes)
    count = max(1, min(len(episodes), len(episodes) * about // total))
    chosen = [episodes[index] for index in np.linspace(0, len(episodes) - 1, count).astype(int)]
    return [
        sample
        for episode in track(chosen, "Preparing validation")
        for sample in keyframe_transitions(episode, config)
    ]
