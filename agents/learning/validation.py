"""Figures on held-out episodes, taken now and then during training."""

from collections.abc import Callable, Sequence

from agents.agent import Agent
from agents.learning.action_errors import tally_actions
from agents.learning.episodes import spread_episodes
from agents.policy import Policy
from maniegs.data.episode import Episode

# It is given the policy in training, and then those that were kept for earlier tasks.
Validator = Callable[[Sequence[Policy], Sequence[Episode]], Callable[[], dict[str, float]]]

_STEPS = 120


def action_validator(
    policies: Sequence[Policy], episodes: Sequence[Episode]
) -> Callable[[], dict[str, float]]:
    agent, chosen = Agent(policies), spread_episodes(episodes, _STEPS)

    def validate() -> dict[str, float]:
        figures = tally_actions(agent, chosen).figures()
        return {name: value for name, value in figures.items() if isinstance(value, float)}

    return validate
