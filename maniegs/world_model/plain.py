"""Twins of the embedding and the dynamics that know no symmetry, to compare ours with."""

from math import pi, sqrt

import torch
from torch import Tensor, nn

from maniegs.equivariant.algebra import from_vectors
from maniegs.equivariant.block import LENGTH_UNIT, Tokens
from maniegs.equivariant.layers import mlp
from maniegs.gaussians import harmonics
from maniegs.geometry.rigid import Pose
from maniegs.world_model.config import EncoderConfig, WorldConfig
from maniegs.world_model.dynamics import Command, Dynamics, Mover
from maniegs.world_model.embedding import PATCH_UNIT, grip_scalars
from maniegs.world_model.frame import Cloud, Scene
from maniegs.world_model.inheritance import Inheritance

_OCTAVES = 5
_PLACE = 3 * (1 + 2 * _OCTAVES)
_POSE = _PLACE + 9


class PlainEmbedding(nn.Module):
    """A PointNet for each patch, over coordinates along the base's axes."""

    def __init__(self, scalars: int, channels: int) -> None:
        super().__init__()
        self.member = mlp(9, 32, scalars // 2)
        self.patch = mlp(scalars // 2 + _PLACE + 3, scalars, scalars)
        self.gripper_token = nn.Parameter(0.3 * torch.randn(scalars))
        self.gripper_state = mlp(_POSE + 2, scalars, scalars)
        self.to_channels = nn.Linear(scalars, 9 * channels)

    def forward(self, scene: Scene) -> Tokens:
        patches, tip = scene.patches, scene.gripper.position[:, None]
        centres = patches.means[:, :, 0]
        offsets = (patches.means - centres[:, :, None]) / PATCH_UNIT
        members = [offsets, patches.axes()[..., 2], 4 * harmonics.to_rgb(patches.sh) - 2]
        described = self.member(torch.cat(members, -1)).amax(2)
        placed = [described, _place(centres), (tip - centres) / (3 * LENGTH_UNIT)]
        scalars = self.patch(torch.cat(placed, -1))
        scalars = torch.cat([scalars, self.gripper_token.expand(len(scalars), 1, -1)], 1)
        state = self.gripper_state(torch.cat([_pose(scene.gripper), grip_scalars(scene.grip)], -1))
        scalars = scalars + state[:, None]
        channels = self.to_channels(scalars).unflatten(-1, (9, -1)).movedim(-2, 0)
        return Tokens(scalars, channels.contiguous(), torch.cat([centres, tip], 1), scene.up)


class PlainDynamics(Mover):
    """ManiGaussian's kind: an MLP from a Gaussian's place, its features and the action.

    It is as wide as gives it the parameters of `Dynamics`.
    """

    def __init__(self, encoder: EncoderConfig, world: WorldConfig) -> None:
        super().__init__()
        self.inheritance = Inheritance(encoder, world)
        inputs = self.inheritance.scalars + 9 * self.inheritance.channels + _PLACE + 2 * _POSE + 1
        spare = _parameters(Dynamics(encoder, world)) - _parameters(self)
        half = (inputs + 6) / 4  # of the linear term in 2 w² + (inputs + 6) w + 3 = spare
        width = max(1, round(sqrt(half**2 + spare / 2) - half))
        self.first = nn.Linear(inputs, width)
        self.residual = nn.Sequential(nn.SiLU(), mlp(width, width, width))
        self.last = nn.Linear(width, 3)
        for parameter in self.last.parameters():
            nn.init.zeros_(parameter)

    def position_change(self, cloud: Cloud, tokens: Tokens, command: Command) -> Tensor:
        scalars, channels = self.inheritance(cloud, tokens)
        action = torch.cat([_pose(command.start), _pose(command.target), command.open[:, None]], -1)
        inputs = [
            scalars,
            channels.movedim(0, -1).flatten(-2),
            _place(cloud.gaussians.means.detach()),
            action[:, None].expand(-1, scalars.shape[1], -1),
        ]
        hidden = self.first(torch.cat(inputs, -1))
        return from_vectors(self.last(nn.functional.silu(hidden + self.residual(hidden))))


def _place(points: Tensor) -> Tensor:
    """Coordinates with their Fourier features, [..., _PLACE]."""
    phases = (points[..., None] * pi * 2 ** torch.arange(_OCTAVES, device=points.device)).flatten(
        -2
    )
    return torch.cat([points / (3 * LENGTH_UNIT), phases.sin(), phases.cos()], -1)


def _pose(pose: Pose) -> Tensor:
    return torch.cat([_place(pose.position), pose.rotation.flatten(-2)], -1)


def _parameters(module: nn.Module) -> int:
    return sum(weights.numel() for weights in module.parameters())
