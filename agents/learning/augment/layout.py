"""Moving and bending the layout of a whole batch, and disturbing its grippers."""

from collections.abc import Sequence
from dataclasses import replace
from math import pi, radians

import numpy as np
import roma
import torch
from torch import Tensor

from agents.config import AgentConfig, AugmentConfig
from agents.learning.batch import Batch
from maniegs.geometry.rigid import Pose

Streams = Sequence[np.random.Generator]  # one for each sample

_WAVES = 4
_WAVE_NUMBER = 3.0  # radians a metre: objects move apart but keep their shape
_LEVEL = torch.tensor([1.0, 1, 0])


def rearranged(batch: Batch, at_start: Tensor, config: AgentConfig, rngs: Streams) -> Batch:
    """Warp the layout, move it, and disturb the gripper.

    The auxiliary heads' samples only move rigidly, with their cameras. With `augment.fixed_start`,
    the others that are `at_start` leave the gripper where it is.
    """
    scene, count = batch.inputs.scene, len(at_start)
    rendered = 0 if batch.world is None else len(batch.world)
    free = torch.arange(count) >= rendered
    bent = free & torch.tensor([rng.random() >= config.augment.unwarped for rng in rngs])
    warp = _Warp(config.augment.warp * bent, rngs)
    patches = replace(scene.patches, means=warp(scene.patches.means))
    warped = replace(scene, patches=patches, gripper=warp.pose(scene.gripper))
    target = warp.pose(batch.action.pose)

    motion = _rigid_motions(target.position, config, rngs)
    moved = warped.transformed(motion)
    gripper = _either(at_start & free & config.augment.fixed_start, scene.gripper, moved.gripper)
    gripper = gripper @ _disturbances(free, scene.grip, config.augment, rngs)
    return replace(
        batch,
        inputs=replace(batch.inputs, scene=replace(moved, base=scene.base, gripper=gripper)),
        action=replace(batch.action, pose=motion @ target),
        world=None if batch.world is None else batch.world.transformed(motion[:rendered]),
    )


class _Warp:
    """A smooth horizontal displacement for each sample: a sum of long waves."""

    def __init__(self, amplitudes: Tensor, rngs: Streams) -> None:
        self.waves = (_normal(rngs, _WAVES, 3) * _LEVEL * _WAVE_NUMBER).mT
        self.phases = pi * _uniform(rngs, 1, _WAVES)
        self.swings = _normal(rngs, _WAVES, 3) * _LEVEL * amplitudes[:, None, None]

    def __call__(self, points: Tensor) -> Tensor:
        rows = points.reshape(len(points), -1, 3)
        return points + (torch.sin(rows @ self.waves + self.phases) @ self.swings).view_as(points)

    def pose(self, pose: Pose) -> Pose:
        return replace(pose, position=self(pose.position))


def _rigid_motions(targets: Tensor, config: AgentConfig, rngs: Streams) -> Pose:
    """Turns about the workspace's middle, and shifts; none where a target would leave it."""
    count = len(targets)
    low, high = torch.tensor(config.scene.workspace_low), torch.tensor(config.scene.workspace_high)
    yaw = _uniform(rngs, 1) * radians(config.augment.yaw_deg)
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
