"""Moving the scenes of a whole batch, and disturbing its grippers."""

from collections.abc import Sequence
from dataclasses import replace
from math import radians

import numpy as np
import roma
import torch
from torch import Tensor

from agents.config import AgentConfig, AugmentConfig
from agents.learning.batch import Batch
from maniegs.geometry.rigid import Pose

Streams = Sequence[np.random.Generator]  # one for each sample

_LEVEL = torch.tensor([1.0, 1, 0])


def displaced(batch: Batch, config: AgentConfig, rngs: Streams) -> Batch:
    """Move each scene as a whole, and disturb its gripper unless it must match a recorded view."""
    scene = batch.inputs.scene
    rendered = 0 if batch.world is None else len(batch.world)
    motion = _rigid_motions(batch.action.pose.position, config, rngs)
    moved, free = scene.transformed(motion), torch.arange(len(rngs)) >= rendered
    gripper = moved.gripper @ _disturbances(free, scene.grip, config.augment, rngs)
    return replace(
        batch,
        inputs=replace(batch.inputs, scene=replace(moved, base=scene.base, gripper=gripper)),
        action=replace(batch.action, pose=motion @ batch.action.pose),
        world=None if batch.world is None else batch.world.transformed(motion[:rendered]),
    )


def _rigid_motions(targets: Tensor, config: AgentConfig, rngs: Streams) -> Pose:
    """Turns about the workspace's middle, and shifts; none where a target would leave it."""
    count = len(targets)
    low, high = torch.tensor(config.scene.workspace_low), torch.tensor(config.scene.workspace_high)
    yaw = _uniform(rngs, 1) * radians(config.augment.yaw_deg or 0)
    rotation = roma.rotvec_to_rotmat(yaw * (1 - _LEVEL))
    middle = (low + high) / 2
    shift = _uniform(rngs, 3) * torch.tensor(config.augment.shift)
    motion = Pose(rotation, middle - rotation @ middle + shift)
    reached = motion.move(targets)
    still = Pose(torch.eye(3).expand(count, 3, 3), torch.zeros(count, 3))
    return _either(((reached >= low) & (reached < high)).all(-1), motion, still)


def _disturbances(free: Tensor, grip: Tensor, config: AugmentConfig, rngs: Streams) -> Pose:
    """Motions in the gripper's frame. Only an empty gripper strays: it leaves nothing behind."""
    is_open, opening = grip.unbind(-1)
    empty = (is_open == 1) | (opening == 0)
    strays = (empty * _uniform(rngs).relu())[:, None]
    turns, shifts = (_normal(rngs, 3) * free[:, None] for _ in range(2))
    turns *= radians(config.gripper_noise_deg) + strays * radians(config.stray_deg)
    return Pose(
        roma.rotvec_to_rotmat(turns),
        shifts * (config.gripper_noise + strays * config.stray * _LEVEL),
    )


def _either(condition: Tensor, chosen: Pose, otherwise: Pose) -> Pose:
    return Pose(
        torch.where(condition[:, None, None], chosen.rotation, otherwise.rotation),
        torch.where(condition[:, None], chosen.position, otherwise.position),
    )


def _normal(rngs: Streams, *shape: int) -> Tensor:
    """[B, *shape]"""
    return torch.from_numpy(np.stack([rng.standard_normal(shape, np.float32) for rng in rngs]))


def _uniform(rngs: Streams, *shape: int) -> Tensor:
    """[B, *shape], from -1 to 1."""
    return 2 * torch.from_numpy(np.stack([rng.random(shape, np.float32) for rng in rngs])) - 1
