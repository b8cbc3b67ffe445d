"""An embedding that knows no symmetry, to compare ours with."""

from math import pi

import torch
from torch import Tensor, nn

from maniegs.encoder.embedding import PATCH_UNIT, grip_scalars
from maniegs.equivariant.block import LENGTH_UNIT, Tokens
from maniegs.equivariant.layers import mlp
from maniegs.gaussians import harmonics
from maniegs.geometry.rigid import Pose
from maniegs.perception.frame import PatchScene

_OCTAVES = 5
PLACE_FEATURES = 3 * (1 + 2 * _OCTAVES)
POSE_FEATURES = PLACE_FEATURES + 9


class PlainEmbedding(nn.Module):
    """A PointNet for each patch, over coordinates along the base's axes."""

    def __init__(self, scalars: int, channels: int) -> None:
        super().__init__()
        self.member = mlp(9, 32, scalars // 2)
        self.patch = mlp(scalars // 2 + PLACE_FEATURES + 3, scalars, scalars)
        self.gripper_token = nn.Parameter(0.3 * torch.randn(scalars))
        self.gripper_state = mlp(POSE_FEATURES + 2, scalars, scalars)
        self.to_channels = nn.Linear(scalars, 9 * channels)

    def forward(self, scene: PatchScene) -> Tokens:
        patches, tip = scene.patches, scene.gripper.position[:, None]
        centres = patches.means[:, :, 0]
        offsets = (patches.means - centres[:, :, None]) / PATCH_UNIT
        members = [offsets, patches.axes()[..., 2], 4 * harmonics.to_rgb(patches.sh) - 2]
        described = self.member(torch.cat(members, -1)).amax(2)
        placed = [described, place_features(centres), (tip - centres) / (3 * LENGTH_UNIT)]
        scalars = self.patch(torch.cat(placed, -1))
        scalars = torch.cat([scalars, self.gripper_token.expand(len(scalars), 1, -1)], 1)
        state = self.gripper_state(
            torch.cat([pose_features(scene.gripper), grip_scalars(scene.grip)], -1)
        )
        scalars = scalars + state[:, None]
        channels = self.to_channels(scalars).unflatten(-1, (9, -1)).movedim(-2, 0)
        return Tokens(scalars, channels.contiguous(), torch.cat([centres, tip], 1), scene.up)


def place_features(points: Tensor) -> Tensor:
    """Coordinates with their Fourier features, [..., PLACE_FEATURES]."""
    octaves = torch.arange(_OCTAVES, device=points.device)
    phases = (points[..., None] * pi * 2**octaves).flatten(-2)
    return torch.cat([points / (3 * LENGTH_UNIT), phases.sin(), phases.cos()], -1)


def pose_features(pose: Pose) -> Tensor:
    return torch.cat([place_features(pose.position), pose.rotation.flatten(-2)], -1)
