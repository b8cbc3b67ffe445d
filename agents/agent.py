"""The agent that users run: observations in, actions out."""

from functools import partial
from pathlib import Path

import numpy as np

from agents.policy import Policy
from maniegs.data.observation import Observation, check_observation
from maniegs.errors import InputError
from maniegs.evaluation.rollout import Contestant
from maniegs.geometry.poses import Array, matrix_to_pose, pose_to_matrix, rigid_matrix
from maniegs.geometry.reach import within_reach
from maniegs.training.checkpoint import read_checkpoint
from maniegs.training.device import choose_device
from maniegs.world_model.frame import prepare_frame


class Agent:
    """Made by `load_agent`. It counts its steps, so call `reset` before each episode."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._step = 0

    @property
    def cameras(self) -> list[str]:
        """The cameras that an observation must hold."""
        return list(self._policy.config.scene.cameras)

    def reset(self) -> None:
        self._step = 0

    def act(self, observation: Observation) -> Array:
        """x, y, z, qx, qy, qz, qw in the observation's world frame, open, ignore collisions."""
        check_observation(observation, self.cameras)
        config = self._policy.config
        frame = prepare_frame(observation, config.scene)
        action, _ = self._policy.decide(frame, observation["instruction"], self._step)
        self._step += 1
        if not all(part.isfinite().all() for part in (*vars(action.pose).values(), action.flags)):
            raise InputError("observation: gives no finite action; are its lengths in metres?")
        gripper, in_base = (
            rigid_matrix(pose.rotation.numpy(), pose.position.numpy())
            for pose in (frame.gripper, action.pose)
        )
        joints = observation.get("joint_positions")
        if config.policy.keep_in_reach and config.scene.arm and joints is not None and len(joints):
            in_base = within_reach(config.scene.arm, joints, gripper, in_base)
            in_base[:3, 3] = in_base[:3, 3].clip(*(end.numpy() for end in self._policy.bounds))
        pose = matrix_to_pose(pose_to_matrix(observation["base_pose"]) @ in_base)
        return np.concatenate([pose, action.flags.numpy()])


def load_agent(run: Path | str, device: str | None = None) -> Agent:
    """The agent of a checkpoint file, or of the newest checkpoint in a training folder."""
    return Agent(Policy.from_checkpoint(read_checkpoint(Path(run)), choose_device(device)))


def load_contestant(run: Path, device: str | None, kind: type[Policy] = Policy) -> Contestant:
    checkpoint = read_checkpoint(run)
    sha256 = checkpoint.sha256()
    policy = kind.from_checkpoint(checkpoint, choose_device(device))
    cameras, trained_on = policy.config.scene.cameras, checkpoint.description["trained_on"]
    return Contestant(partial(Agent, policy), str(checkpoint.path), sha256, cameras, trained_on)
