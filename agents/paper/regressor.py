"""The Gaussian regressor: learned corrections to the Gaussians that the pixels gave."""

from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, pad

from agents.config import WorldConfig
from agents.paper.propagation import FeaturePropagation
from maniegs.encoder.config import EncoderConfig
from maniegs.equivariant.algebra import to_vectors
from maniegs.equivariant.block import Tokens
from maniegs.equivariant.layers import InvariantReadout, ReLNLinear, ScalarGate, mlp
from maniegs.equivariant.lift import LIFTED_CHANNELS, channels_to_sh
from maniegs.gaussians.record import Gaussians
from maniegs.geometry.rigid import wxyz_product
from maniegs.perception.frame import Cloud

_MAX_SHIFT = 0.005  # metres
_MAX_LOG_GROWTH = 1.5


class GaussianRegressor(nn.Module):
    """Shifts, turns, scales and recolours each Gaussian, and gives it semantic features.

    Every correction starts at zero and is bounded smoothly, so none can lose its gradient.
    """

    def __init__(self, encoder: EncoderConfig, world: WorldConfig) -> None:
        super().__init__()
        self.sh_degree = world.sh_degree
        self.propagation = FeaturePropagation(encoder, world)
        self.readout = InvariantReadout(self.propagation.channels, world.channels)
        self.hidden = mlp(self.propagation.scalars + world.channels, world.scalars, world.scalars)
        self.mix = ReLNLinear(self.propagation.channels, LIFTED_CHANNELS)
        self.gate = ScalarGate(world.scalars, LIFTED_CHANNELS, closed=True)
        self.to_size_and_opacity = nn.Linear(world.scalars, 4)
        self.to_semantics = nn.Linear(world.scalars, world.semantic_features)
        for parameter in self.to_size_and_opacity.parameters():
            nn.init.zeros_(parameter)

    def forward(self, cloud: Cloud, tokens: Tokens) -> tuple[Cloud, Tensor]:
        """The corrected cloud, and its semantic features [B, N, F]."""
        scalars, channels = self.propagation(cloud, tokens)
        hidden = self.hidden(torch.cat([scalars, self.readout(channels)], -1))
        geometry, colours = self.gate(self.mix(channels), hidden).split([2, 3], -1)
        shift, turn = to_vectors(geometry).unbind(-2)
        growth, denser = self.to_size_and_opacity(hidden).split([3, 1], -1)

        seeds = cloud.gaussians
        sh = channels_to_sh(colours, self.sh_degree)
        odds = seeds.opacities * (4 * denser[..., 0].tanh()).exp()  # padding stays transparent
        corrected = Gaussians(
            means=seeds.means + _MAX_SHIFT * shift * (1 + shift.square().sum(-1, True)).rsqrt(),
            quats=wxyz_product(normalize(pad(turn, (1, 0), value=1), dim=-1), seeds.quats),
            scales=seeds.scales * (_MAX_LOG_GROWTH * growth.tanh()).exp(),
            opacities=odds / (odds + 1 - seeds.opacities),
            sh=sh + pad(seeds.sh, (0, 0, 0, sh.shape[-2] - seeds.sh.shape[-2])),
        )
        return replace(cloud, gaussians=corrected), self.to_semantics(hidden)
