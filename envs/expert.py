"""A simulator's expert with an agent's interface: it replays a demo, step by step."""

from typing import Any

import numpy as np

from envs.simulator import Simulator
from maniegs.base.arrays import Array
from maniegs.base.errors import SimulatorError
from maniegs.data.episode import Episode, SceneSeed
from maniegs.data.observation import ACTION_POSE, holding_action
from maniegs.data.paths import PATH_POSE, has_paths, recorded_path
from maniegs.evaluation.rollout import Decision, Env
from maniegs.evaluation.scenes import Trial

_RETRIES = 3


class Expert:
    """Its paths are compressed as a policy's are. At the end it stops, or repeats its action."""

    cameras = ()  # it is told where things are

    def __init__(self, demo: Episode, stops: bool = False) -> None:
        self._demo, self._stops = demo, stops
        self.reset()

    def reset(self) -> None:
        self._step = 0

    def act(self, observation: Any) -> Array:
        return self.decide(observation).action

    def decide(self, observation: Any) -> Decision:
        demo, step, self._step = self._demo, self._step, self._step + 1
        over = step >= len(demo.keyframes)
        if over and self._stops:
            return Decision(holding_action(observation), None, [], "done")
        first, last = demo.stops[-2:] if over else demo.stops[step : step + 2]
        action = demo.action(last)
        if not has_paths(demo):
            return Decision(action, None, [])
        path = recorded_path(demo, first, last)
        path = np.vstack([path[-1] * (np.arange(9) > 0), path[-1]]) if over else path
        path[0, PATH_POSE], action[ACTION_POSE] = observation["gripper_pose"], path[-1, PATH_POSE]
        return Decision(action, None, [], path=path)


def expert_demo(simulator: Simulator, env: Env, scene: SceneSeed) -> tuple[Episode, int]:
    """And the count of retries. A planner is random, and may even reject a layout only once."""
    for retries in range(1 + _RETRIES):
        first, start = env.reset(seed=scene.seed)
        demo = simulator.demonstrate(env, scene)
        if demo and not Trial(scene, demo).differs_from_demo(first["cameras"]):
            return demo, retries + start.get("retries", 0)
    fault = SimulatorError("the expert cannot solve this scene")
    fault.retries = _RETRIES
    raise fault
