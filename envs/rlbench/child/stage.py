"""One RLBench task, running in this process."""

import ctypes
import hashlib
import random
import sys
from collections.abc import Sequence
from itertools import permutations
from typing import Any

import numpy as np
from pyrep.backend import sim
from pyrep.const import ObjectType
from pyrep.errors import ConfigurationPathError, IKError
from rlbench.action_modes.action_mode import MoveArmThenGripper
from rlbench.action_modes.arm_action_modes import EndEffectorPoseViaPlanning
from rlbench.action_modes.gripper_action_modes import Discrete
from rlbench.backend.exceptions import InvalidActionError
from rlbench.backend.utils import task_file_to_task_class
from rlbench.environment import Environment

from envs.endings import judged, refusal
from envs.rlbench.child.cameras import Cameras, observation_config
from envs.rlbench.child.following import WIDE_OPEN, Follower
from envs.rlbench.child.plugins import check_plugins
from envs.rlbench.child.recording import record_demo
from envs.rlbench.installation import wrong_version
from maniegs.base.arrays import Array
from maniegs.base.errors import InputError
from maniegs.data.observation import ACTION_OPEN, View
from maniegs.data.rlbench.state import BASE_POSE

Answer = tuple[dict[str, Any], list[Array], dict[str, Any]]  # observation, video frames, info

_PHYSICS_STEPS_A_FRAME = 4


class _ReleasingGripper(Discrete):
    """Lets go on every command to open, however wide the fingers are already."""

    def action(self, scene: Any, action: Array) -> None:
        if action[0] > 0.5:
            scene.robot.gripper.release()
        super().action(scene, action)


class Stage:
    def __init__(
        self, task: str, cameras: Sequence[str], image_size: int, release_fix: bool, video: bool
    ) -> None:
        gripper = _ReleasingGripper() if release_fix else Discrete()
        self._planner = EndEffectorPoseViaPlanning()
        actions = MoveArmThenGripper(self._planner, gripper)
        rlbench = Environment(actions, obs_config=observation_config(image_size), headless=True)
        rlbench.launch()
        if problem := wrong_version(_running_version()):
            raise InputError(problem)
        check_plugins()
        self._cameras = Cameras(cameras, image_size)
        self._task = rlbench.get_task(_task_class(task))
        self._scene = rlbench._scene
        shapes = self._scene.pyrep.get_objects_in_tree(object_type=ObjectType.SHAPE)
        self._collidable = [shape for shape in shapes if shape.is_collidable()]
        self._video = video
        self._frames: list[Array] = []
        self._physics_steps = 0
        if video:
            # The action mode has a callback too, but setting it stops success from ending a path.
            self._scene.register_step_callback(self._film)

    def variation_count(self) -> int:
        return int(self._task.variation_count())

    def reset(
        self, seed: int, variation: int | None, random_state: Array | None, attempt: int
    ) -> Answer:
        count = self.variation_count()
        self._variation = seed % count if variation is None else variation
        if self._variation not in range(count):
            raise InputError(f"variation must be from 0 to {count - 1}, not {variation}")
        # The planner switches off what the arm touches, and would leave it so for later episodes.
        for shape in self._collidable:
            if shape.still_exists():
                shape.set_collidable(True)
        np.random.seed(seed)
        random.seed(int(seed))  # `setup_chess` draws from both
        if random_state is not None:
            *keys, position, has_spare, spare = random_state
            state = np.array(keys, np.uint32), int(position), int(has_spare), spare
            np.random.set_state(("MT19937", *state))
        # Inverse kinematics draw on C's generator, and decide whether a placement is kept.
        ctypes.CDLL(None).srand(ctypes.c_uint(seed + attempt))

        self._task.set_variation(self._variation)
        self._frames = []
        self._instructions, first = self._task.reset()
        self._follower = Follower(self._scene)
        # Two scenes of one variation are the same if laying them out used the same draws.
        drawn: Any = np.random.get_state()
        layout = hashlib.sha256(np.append(self._variation, np.append(*drawn[1:3])).tobytes())
        info = {"variation": self._variation, "instructions": self._instructions}
        return self._answer(first, info | {"layout": layout.hexdigest()[:16]})

    def step(self, action: Array, path: Array | None, until_done: bool) -> Answer:
        """A path that the joints cannot take is left to the planner, as an action without one."""
        action[ACTION_OPEN:] = action[ACTION_OPEN:] > 0.5
        # With a callback, the planner does not stop the arm at a success.
        self._planner.set_callable_each_step((lambda _: None) if until_done else None)
        was_solved = None if path is None else self._follower.follow(path, until_done)
        if was_solved is None:
            try:
                self._task.step(action)
            except (IKError, ConfigurationPathError, InvalidActionError) as fault:
                return self._answer(self._task.get_observation(), refusal(fault))
            self._follower.opening = action[ACTION_OPEN]
        # Some tasks shape their reward, and some can fail for good.
        solved, over = map(bool, self._scene.task.success())
        info = judged(solved, solved or bool(was_solved), was_solved is not None, until_done)
        if over and not solved:
            info["end"] = "task_failed"
        state = self._task.get_observation()
        if was_solved is not None:  # RLBench goes by the width, which a wide thing confounds
            state.gripper_open = float(self._follower.opening > WIDE_OPEN)
        return self._answer(state, info)

    def demonstrate(self, extra_views: int) -> dict[str, Any] | None:
        demo = record_demo(self._scene, lambda: self._cameras.views(extra_views))
        return demo and demo | {"variation": self._variation, "instructions": self._instructions}

    def side_views(self) -> dict[str, View]:
        return self._cameras.views(extra=2)

    def _answer(self, state: Any, info: dict[str, Any]) -> Answer:
        observation = {
            "cameras": self._cameras.views(),
            "gripper_pose": np.array(state.gripper_pose, dtype=np.float64),
            "base_pose": np.array(BASE_POSE),
            "gripper_open": np.array(state.gripper_open, dtype=np.float64),
            "finger_positions": state.gripper_joint_positions,
            "joint_positions": state.joint_positions,
            "instruction": self._instructions[0],
        }
        frames, self._frames = self._frames, []
        return observation, [*frames, self._cameras.video_frame()] if self._video else [], info

    def _film(self) -> None:
        self._physics_steps += 1
        if self._physics_steps % _PHYSICS_STEPS_A_FRAME == 0:
            self._frames.append(self._cameras.video_frame())


def _running_version() -> int:
    version = sim.ffi.new("int *")  # PyRep's own wrapper forgets this argument
    sim.lib.simGetInt32Parameter(sim.sim_intparam_program_version, version)
    return int(version[0])


def _task_class(name: str) -> Any:
    task_class = task_file_to_task_class(name)
    if name == "push_buttons":  # ManiGaussian's copy shuffles its colours on import, unseeded
        module: Any = sys.modules[task_class.__module__]
        module.color_permutations = list(permutations(module.colors, 3))
    return task_class
