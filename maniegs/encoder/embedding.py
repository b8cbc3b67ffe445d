"""From patches of lifted Gaussians to tokens."""

from math import log, sqrt

import torch
from einops import rearrange
from torch import Tensor, nn
from torch.nn.functional import pad

from maniegs.base.constants import constant
from maniegs.equivariant.algebra import from_vectors, to_vectors
from maniegs.equivariant.block import LENGTH_UNIT, Tokens
from maniegs.equivariant.layers import ReLNLinear, mlp
from maniegs.equivariant.lift import LIFTED_CHANNELS, LIFTED_SCALARS, lift_channels
from maniegs.gaussians.record import Gaussians
from maniegs.perception.frame import PatchScene

GAUSSIAN_CHANNELS = LIFTED_CHANNELS + 1
HEIGHT_FEATURES = 8

PATCH_UNIT = 0.025  # metres
_TYPICAL_SCALE = 0.002  # metres
_PATCH_SCALARS = 48
_POOLS = 3
_LOWEST_FREQUENCY = 8.0  # radians a metre of height
_GRIPPER_REACH = 0.17  # metres over which a token's sense of the gripper fades
_FINGER_UNIT = 0.04  # metres


def gaussian_features(gaussians: Gaussians, centres: Tensor) -> tuple[Tensor, Tensor]:
    """The lift and each Gaussian's normal [9, ..., 6], all of a size near 1, and its scalars."""
    channels, scalars = lift_channels(gaussians, centres)
    channels = channels * constant((1 / PATCH_UNIT, 0.25, 0.3, 0.3, 0.3), channels)
    channels[0, ..., 1] -= 0.25 * sqrt(3) * 2 * log(_TYPICAL_SCALE)  # a multiple of the identity
    normals = from_vectors(gaussians.axes()[..., 2])
    return torch.cat([channels.movedim(-1, 0), normals[None]]).movedim(0, -1), scalars


def fading(offsets: Tensor) -> tuple[Tensor, Tensor]:
    """Offsets [..., 3] to the gripper, shrunk when far, and their nearness [..., 1] from 0 to 1."""
    nearness = torch.exp(-(offsets.square().sum(-1, keepdim=True) + 1e-12).sqrt() / _GRIPPER_REACH)
    return 1.5 * offsets / LENGTH_UNIT * nearness, nearness


def height_features(points: Tensor, scene: PatchScene) -> Tensor:
    """Sines and cosines [B, N, HEIGHT_FEATURES] of the points' heights above the robot's base."""
    heights = ((points - scene.base[:, None]) * scene.up[:, None]).sum(-1, keepdim=True)
    octaves = torch.arange(HEIGHT_FEATURES // 2, device=points.device)
    phases = heights * (_LOWEST_FREQUENCY * 2**octaves)
    return torch.cat([phases.sin(), phases.cos()], -1)


def grip_scalars(grip: Tensor) -> Tensor:
    return grip / constant((1, _FINGER_UNIT), grip)


class SceneEmbedding(nn.Module):
    """One token for each patch, and a last one for the gripper."""

    def __init__(self, scalars: int, channels: int) -> None:
        super().__init__()
        self.member = mlp(LIFTED_SCALARS + 5, 32, _PATCH_SCALARS + _POOLS)
        patch_inputs = _PATCH_SCALARS + LIFTED_SCALARS + HEIGHT_FEATURES + 4
        self.patch = mlp(patch_inputs, scalars, scalars)
        self.gripper_token = nn.Parameter(0.3 * torch.randn(scalars))
        self.gripper_state = mlp(5, scalars, scalars)
        self.from_patch = ReLNLinear(GAUSSIAN_CHANNELS * _POOLS, channels)
        self.from_references = ReLNLinear(4, channels, gain=0.5)

    def forward(self, scene: PatchScene) -> Tokens:
        centres, up = scene.patches.means[:, :, 0], scene.up[:, None]
        lifted, colours = gaussian_features(scene.patches, centres[:, :, None])
        members = self.member(torch.cat([colours, _local_shape(lifted, up[:, None])], -1))
        described, weights = members.split([_PATCH_SCALARS, _POOLS], -1)
        pooled = rearrange(lifted, "i b t k c -> b t (c i) k") @ (weights / weights.shape[2])
        pooled = rearrange(pooled, "b t (c i) p -> i b t (c p)", i=9)

        axes = scene.gripper.rotation
        to_gripper, nearness = fading(scene.gripper.position[:, None] - centres)
        patch = [described.max(2).values, colours[:, :, 0], height_features(centres, scene)]
        scalars = self.patch(torch.cat([*patch, 2 * nearness, to_gripper @ axes], -1))
        scalars = torch.cat([scalars, self.gripper_token.expand(len(scalars), 1, -1)], 1)
        state = self.gripper_state(torch.cat([grip_scalars(scene.grip)[:, None], up @ axes], -1))

        to_gripper = pad(to_gripper, (0, 0, 0, 1))[:, :, None]
        references = torch.cat([to_gripper, axes.mT[:, None].expand(-1, scalars.shape[1], 3, 3)], 2)
        channels = pad(self.from_patch(pooled), (0, 0, 0, 1))
        return Tokens(
            scalars=scalars + state,
            channels=channels + self.from_references(from_vectors(references)),
            positions=torch.cat([centres, scene.gripper.position[:, None]], 1),
            up=scene.up,
        )


def _local_shape(lifted: Tensor, up: Tensor) -> Tensor:
    """Five invariants [B, T, K, 5] of each Gaussian's place and normal within its patch."""
    offsets, normals, up = (
        each.movedim(-1, 0).contiguous()
        for each in (to_vectors(lifted[..., 0]), to_vectors(lifted[..., -1]), up)
    )
    pairs = [(offsets, up), (normals, up), (normals, offsets), (normals, normals[..., :1])]
    products = [(left * right).sum(0) for left, right in pairs]
    return torch.stack([(offsets.square().sum(0) + 1e-6).sqrt(), *products], -1)
