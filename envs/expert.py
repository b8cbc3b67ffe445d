"""An expert with an agent's interface."""

from collections.abc import Iterator
from itertools import chain, repeat
from typing import Any

from maniegs.base.arrays import Array
from maniegs.data.episode import Episode
from maniegs.evaluation.rollout import Env


class Expert:
    """Replays the keyframes of `demo`, or else the plan of the environment's own expert."""

    cameras = ()  # it is told where things are

    def __init__(self, env: Env, demo: Episode | None = None) -> None:
        self._env, self._demo = env, demo
        self._plan: Iterator[Array] = iter(())

    def reset(self) -> None:
        if self._demo is None:
            actions = self._env.get_wrapper_attr("expert_actions")()
        else:
            actions = [self._demo.action(keyframe) for keyframe in self._demo.keyframes]
        self._plan = chain(actions, repeat(actions[-1]))

    def act(self, observation: Any) -> Array:
        return next(self._plan)
