"""What the gripper alone says about a task's progress."""

import torch
from torch import Tensor, nn

from maniegs.encoder.embedding import HEIGHT_FEATURES, height_features
from maniegs.equivariant.layers import mlp
from maniegs.perception.frame import Scene

_TOUCHING = 0.004  # metres of a finger's position


class Proprioception(nn.Module):
    """Its height, and whether it is open or has closed on nothing."""

    def __init__(self, scalars: int) -> None:
        super().__init__()
        self.to_scalars = mlp(HEIGHT_FEATURES + 2, scalars, scalars)

    def forward(self, scene: Scene) -> Tensor:
        opened, fingers = scene.grip.split(1, -1)
        height = height_features(scene.gripper.position[:, None], scene)[:, 0]
        empty = torch.exp(-fingers.abs() / _TOUCHING)
        return self.to_scalars(torch.cat([height, 2 * opened - 1, 2 * empty], -1))
