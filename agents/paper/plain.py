"""A future head that knows no symmetry, to compare ours with."""

from math import sqrt

import torch
from torch import Tensor, nn

from agents.config import WorldConfig
from agents.paper.future import EquivariantFutureHead, FutureHead
from agents.paper.propagation import FeaturePropagation
from maniegs.encoder.config import EncoderConfig
from maniegs.encoder.plain import PLACE_FEATURES, POSE_FEATURES, place_features, pose_features
from maniegs.equivariant.algebra import from_vectors
from maniegs.equivariant.block import Tokens
from maniegs.equivariant.layers import mlp
from maniegs.perception.frame import Cloud
from maniegs.world_model.action import GripperMotion


class PlainFutureHead(FutureHead):
    """ManiGaussian's kind: an MLP from a Gaussian's place, its features and the action.

    It is as wide as gives it the parameters of `EquivariantFutureHead`.
    """

    def __init__(self, encoder: EncoderConfig, world: WorldConfig) -> None:
        super().__init__()
        self.propagation = FeaturePropagation(encoder, world)
        features = self.propagation.scalars + 9 * self.propagation.channels
        inputs = features + PLACE_FEATURES + 2 * POSE_FEATURES + 1
        spare = _parameters(EquivariantFutureHead(encoder, world)) - _parameters(self)
        half = (inputs + 6) / 4  # of the linear term in 2 w² + (inputs + 6) w + 3 = spare
        width = max(1, round(sqrt(half**2 + spare / 2) - half))
        self.first = nn.Linear(inputs, width)
        self.residual = nn.Sequential(nn.SiLU(), mlp(width, width, width))
        self.last = nn.Linear(width, 3)
        for parameter in self.last.parameters():
            nn.init.zeros_(parameter)

    def position_change(self, cloud: Cloud, tokens: Tokens, command: GripperMotion) -> Tensor:
        scalars, channels = self.propagation(cloud, tokens)
        action = torch.cat(
            [pose_features(command.start), pose_features(command.target), command.open[:, None]], -1
        )
        inputs = [
            scalars,
            channels.movedim(0, -1).flatten(-2),
            place_features(cloud.gaussians.means.detach()),
            action[:, None].expand(-1, scalars.shape[1], -1),
        ]
        hidden = self.first(torch.cat(inputs, -1))
        return from_vectors(self.last(nn.functional.silu(hidden + self.residual(hidden))))


def _parameters(module: nn.Module) -> int:
    return sum(weights.numel() for weights in module.parameters())
