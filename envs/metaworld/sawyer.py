"""One Meta-World task, in our terms: the pose of the fingertips, and an opening from 0 to 1."""

import warnings
from typing import Any

import mujoco
import numpy as np
from metaworld import env_dict, policies
from scipy.spatial.transform import Rotation

from maniegs.base.arrays import Array

PERIOD, STRIDE = 0.0125, 0.01  # seconds and metres of one step, at most

_TIP = np.array([0, 0, -0.045])  # from the point that is steered
_DOWN = (0.0, 1, 0, 0)  # the hand never turns
_HAND_TO_GRIPPER = Rotation.from_euler("y", 90, degrees=True)
_SHUT = 0.03  # metres between the fingers' middles


class Sawyer:
    def __init__(self, task: str) -> None:
        stock = env_dict.ALL_V3_ENVIRONMENTS[f"{task}-v3"]
        self._env = env = type(stock.__name__, (stock,), {"reset_mocap_welds": _weld})()
        # A new layout for each seed, whose goal the expert may know.
        env._freeze_rand_vec, env._partially_observable = False, False
        env.seeded_rand_vec = env._set_task_called = True
        del env.sawyer_observation_space
        expert: Any = policies.ENV_POLICY_MAP[f"{task}-v3"]
        self._expert = expert()
        self.model: mujoco.MjModel = env.model

    def reset(self, seed: int) -> None:
        self._env.seed(seed)
        self._state, _ = self._env.reset()
        self.opening, self.solved = 1.0, False

    @property
    def steps(self) -> int:
        return int(self._env.curr_path_length)

    @property
    def data(self) -> mujoco.MjData:
        """With the goals in their places, which each step of the physics forgets."""
        mujoco.mj_kinematics(self.model, self._env.data)
        mujoco.mj_camlight(self.model, self._env.data)
        for site in self._env._target_site_config:
            self._env._set_pos_site(*site)
        return self._env.data

    @property
    def commanded(self) -> Array:
        return np.array([*(self._env.data.mocap_pos[0] + _TIP), *_DOWN, self.opening])

    def state(self) -> dict[str, Array]:
        data = self._env.data
        left, right = (data.site(f"{side}EndEffector").xpos for side in ("left", "right"))
        turn = Rotation.from_quat(data.body("hand").xquat, scalar_first=True) * _HAND_TO_GRIPPER
        return {
            "gripper_pose": np.array([*(left + right) / 2, *turn.as_quat()]),
            "base_pose": np.array([0.0, 0, 0, 0, 0, 0, 1]),
            "finger_positions": np.full(2, max(0, np.linalg.norm(left - right) - _SHUT) / 2),
            "joint_positions": np.array([data.joint(f"right_j{n}").qpos[0] for n in range(7)]),
        }

    def step(self, position: Array, opening: float) -> None:
        """Meta-World's fingers take an effort, which opens them from an `opening` of 0.5 on."""
        strides = ((position - self.commanded[:3]) / STRIDE).clip(-1, 1)
        self._state, *_, info = self._env.step(np.array([*strides, 1 - 2 * opening]))
        self.opening, self.solved = opening, bool(info["success"])

    def expert_command(self) -> tuple[Array, float]:
        with warnings.catch_warnings(action="ignore"):  # of its own gains, at every step
            action = self._expert.get_action(self._state.copy()).clip(-1, 1).astype(float)
        return self.commanded[:3] + STRIDE * action[:3], (1 - action[3]) / 2


def _weld(env: Any) -> None:
    """Meta-World writes a whole row of MuJoCo 3's, and MuJoCo 4's is one value longer."""
    welds = env.model.eq_type == mujoco.mjtEq.mjEQ_WELD
    env.model.eq_data[welds, :11] = [0, 0, 0, 0, 0, 0, -1, 0, 0, 0, 5]
