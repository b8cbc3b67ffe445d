"""The head behind the future-view loss: where each Gaussian goes in a demo's next step."""

from abc import ABC, abstractmethod
from dataclasses import replace

import torch
from torch import Tensor, nn

from agents.config import WorldConfig
from agents.paper.propagation import FeaturePropagation
from maniegs.encoder.config import EncoderConfig
from maniegs.encoder.embedding import fading
from maniegs.equivariant.algebra import to_vectors
from maniegs.equivariant.block import LENGTH_UNIT, ReLNBlock, Tokens
from maniegs.equivariant.layers import InvariantReadout, ReLNLayerNorm, ReLNLinear, ScalarGate, mlp
from maniegs.perception.frame import Cloud
from maniegs.world_model.action import ACTION_CHANNELS, GripperMotion, lift_action


class FutureHead(nn.Module, ABC):
    def forward(self, cloud: Cloud, tokens: Tokens, command: GripperMotion) -> Cloud:
        """The cloud with its means moved. Covariance, opacity and colour carry over."""
        change = self.position_change(cloud, tokens, command)
        means = cloud.gaussians.means + LENGTH_UNIT * to_vectors(change)
        return replace(cloud, gaussians=replace(cloud.gaussians, means=means))

    @abstractmethod
    def position_change(self, cloud: Cloud, tokens: Tokens, command: GripperMotion) -> Tensor:
        """The position channel of ΔH, [9, B, N]."""


class EquivariantFutureHead(FutureHead):
    """Tokens work out together what the action does; each Gaussian then decides its own part."""

    def __init__(self, encoder: EncoderConfig, world: WorldConfig) -> None:
        super().__init__()
        self.action_norm = ReLNLayerNorm(ACTION_CHANNELS)
        self.action_to_channels = ReLNLinear(ACTION_CHANNELS, encoder.channels)
        self.open_to_scalars = nn.Linear(1, encoder.scalars)
        sizes = encoder.scalars, encoder.channels, encoder.heads
        self.blocks = nn.Sequential(*(ReLNBlock(*sizes) for _ in range(world.dynamics_blocks)))
        self.propagation = FeaturePropagation(encoder, world)
        joined = self.propagation.channels + ACTION_CHANNELS
        self.readout = InvariantReadout(joined, 2 * world.channels)
        inputs = self.propagation.scalars + 2 * world.channels + 4
        self.hidden = mlp(inputs, world.scalars, world.scalars)
        self.mix = ReLNLinear(joined, 2, gain=0.3)
        self.gate = ScalarGate(world.scalars, 3, closed=True)

    def position_change(self, cloud: Cloud, tokens: Tokens, command: GripperMotion) -> Tensor:
        on_tokens = self.action_norm(lift_action(command, tokens.positions))
        opening = self.open_to_scalars(command.open[:, None, None])
        tokens = self.blocks(tokens.plus(opening, self.action_to_channels(on_tokens)))

        scalars, channels = self.propagation(cloud, tokens)
        means = cloud.gaussians.means.detach()
        action = lift_action(command, means)
        channels = torch.cat([channels, self.action_norm(action)], -1)
        from_gripper, nearness = fading(means - command.start.position[:, None])
        in_hand = [from_gripper @ command.start.rotation, nearness]
        hidden = self.hidden(torch.cat([scalars, self.readout(channels), *in_hand], -1))
        return self.gate(torch.cat([action[..., -1:], self.mix(channels)], -1), hidden).sum(-1)
