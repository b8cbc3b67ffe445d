"""The tabletop behind Gymnasium's interface."""

import string
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Dict, Text

from envs.tabletop.cameras import CAMERAS, FAR, IMAGE_SIZE
from envs.tabletop.simulation import Simulation
from envs.tabletop.tasks import TASKS
from maniegs.data.observation import ACTION_IGNORE_COLLISIONS, ACTION_OPEN, ACTION_POSE
from maniegs.data.rlbench.reader import BASE_POSE
from maniegs.errors import InputError, unknown_name
from maniegs.geometry.poses import Array

MAX_STEPS = 25

_TARGET_LOW, _TARGET_HIGH = (-0.275, -0.655, 0.752), (0.775, 0.655, 1.752)  # as in RLBench


class TabletopEnv(gymnasium.Env[dict[str, Any], Array]):
    """Each step drives the gripper to a pose, then opens or closes it.

    `reset(seed=...)` fixes the variation and the layout; `options={"variation": v}` chooses the
    variation. The last step's `info["end"]` is "success", "step_limit" or "invalid_action".
    """

    def __init__(self, task: str, cameras: Sequence[str] = ("front",)) -> None:
        if task not in TASKS:
            raise unknown_name("task", task, TASKS)
        for name in cameras:
            if name not in CAMERAS:
                raise unknown_name("tabletop camera", name, CAMERAS)
        self._task_class, self._cameras = TASKS[task], list(cameras)
        self.action_space = Box(
            np.array([*_TARGET_LOW, -1, -1, -1, -1, 0, 0]),
            np.array([*_TARGET_HIGH, 1, 1, 1, 1, 1, 1]),
            dtype=np.float64,
        )
        self.observation_space = _observation_space(self._cameras)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        super().reset(seed=seed)
        count = self._task_class.variations
        variation = (options or {}).get("variation", int(self.np_random.integers(count)))
        if variation not in range(count):
            raise InputError(f"variation must be from 0 to {count - 1}, not {variation}")
        self._task = self._task_class(variation, self.np_random)
        self._simulation = Simulation(self._task.objects())
        self._steps = 0
        return self._observe(), {"variation": variation, "instructions": self._task.instructions}

    def step(self, action: Array) -> tuple[dict[str, Any], float, bool, bool, dict[str, Any]]:
        action = np.array(action, dtype=np.float64)
        if not _is_valid(action):
            return self._observe(), 0.0, True, False, {"end": "invalid_action"}
        task, simulation = self._task, self._simulation
        avoid = action[ACTION_IGNORE_COLLISIONS] <= 0.5
        simulation.move(action[ACTION_POSE], avoid, lambda: task.watch(simulation))
        simulation.grip(bool(action[ACTION_OPEN] > 0.5))
        task.watch(simulation)
        self._steps += 1
        success = task.succeeded(simulation)
        out_of_steps = not success and self._steps >= MAX_STEPS
        info = {"end": "success" if success else "step_limit"} if success or out_of_steps else {}
        return self._observe(), float(success), success, out_of_steps, info

    def expert_actions(self) -> list[Array]:
        """The scripted expert's actions for the scene as `reset` left it."""
        return self._task.expert()

    def _observe(self) -> dict[str, Any]:
        simulation = self._simulation
        return {
            "cameras": {name: CAMERAS[name].capture(simulation) for name in self._cameras},
            "gripper_pose": simulation.gripper_pose,
            "base_pose": np.array(BASE_POSE),
            "gripper_open": np.array(float(simulation.is_open)),
            "finger_positions": simulation.finger_positions,
            "instruction": self._task.instructions[0],
        }


def _is_valid(action: Array) -> bool:
    return bool(
        action.shape == (9,)
        and np.isfinite(action).all()
        and ((action[:3] >= _TARGET_LOW) & (action[:3] <= _TARGET_HIGH)).all()
        and abs(np.linalg.norm(action[3:7]) - 1) < 1e-3
    )


def _observation_space(cameras: list[str]) -> Dict:
    def within(bound: float, *shape: int) -> Box:
        return Box(-bound, bound, shape, np.float64)

    view = Dict(
        rgb=Box(0, 255, (IMAGE_SIZE, IMAGE_SIZE, 3), np.uint8),
        depth=Box(0, FAR, (IMAGE_SIZE, IMAGE_SIZE), np.float32),
        intrinsics=within(10 * IMAGE_SIZE, 3, 3),
        camera_to_world=within(FAR, 4, 4),
    )
    return Dict(
        cameras=Dict(dict.fromkeys(cameras, view)),
        gripper_pose=within(FAR, 7),
        base_pose=within(FAR, 7),
        gripper_open=Box(0, 1, (), np.float64),
        finger_positions=within(0.1, 2),
        instruction=Text(1000, charset=string.printable),
    )
