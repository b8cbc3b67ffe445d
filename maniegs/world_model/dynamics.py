"""The equivariant dynamics (eq. 11-12): how an action moves each Gaussian."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from math import pi

import torch
from torch import Tensor, nn

from maniegs.base.records import TensorRecord
from maniegs.encoder.config import EncoderConfig
from maniegs.encoder.embedding import fading
from maniegs.equivariant.algebra import bracket, from_vectors, to_vectors
from maniegs.equivariant.block import LENGTH_UNIT, ReLNBlock, Tokens
from maniegs.equivariant.layers import InvariantReadout, ReLNLayerNorm, ReLNLinear, ScalarGate, mlp
from maniegs.geometry.angles import rotation_vectors
from maniegs.geometry.rigid import Pose
from maniegs.perception.frame import Cloud
from maniegs.world_model.config import WorldConfig
from maniegs.world_model.propagation import FeaturePropagation

_ACTION_CHANNELS = 5


@dataclass(frozen=True, eq=False)
class GripperMotion(TensorRecord):
    """An action as the dynamics see it."""

    start: Pose  # [B], of the gripper
    target: Pose  # [B]
    open: Tensor  # [B], the gripper's state on arrival

    def transformed(self, motion: Pose) -> "GripperMotion":
        return GripperMotion(motion @ self.start, motion @ self.target, self.open)


def lift_action(command: GripperMotion, points: Tensor) -> Tensor:
    """The action as each of the points [B, N, 3] sees it: channels [9, B, N, 5].

    They are the hats of v and ω, of the point's offsets from the gripper's start and target, and
    last of the displacement that it would undergo if it were held. v and ω are the change of pose:
    the axis-angle of an absolute orientation is no vector.
    """
    start, target = command.start, command.target
    spin = rotation_vectors(target.rotation @ start.rotation.mT)[:, None]
    travel = (target.position - start.position)[:, None] / LENGTH_UNIT
    lever = points - start.position[:, None]
    v, omega, r = (from_vectors(x.expand_as(points)) for x in (travel, spin, lever / LENGTH_UNIT))

    # Rodrigues' formula, with brackets for its cross products.
    angle = spin.norm(dim=-1)
    swing = bracket(omega, r)
    inward = bracket(omega, swing)
    held = v + torch.sinc(angle / pi) * swing + 0.5 * torch.sinc(angle / (2 * pi)) ** 2 * inward
    offsets = [fading(lever)[0], fading(points - target.position[:, None])[0]]
    return torch.stack([v, omega, *map(from_vectors, offsets), held], -1)


class DynamicsModel(nn.Module, ABC):
    def forward(self, cloud: Cloud, tokens: Tokens, command: GripperMotion) -> Cloud:
        """The cloud with its means moved. Covariance, opacity and colour carry over."""
        change = self.position_change(cloud, tokens, command)
        means = cloud.gaussians.means + LENGTH_UNIT * to_vectors(change)
        return replace(cloud, gaussians=replace(cloud.gaussians, means=means))

    @abstractmethod
    def position_change(self, cloud: Cloud, tokens: Tokens, command: GripperMotion) -> Tensor:
        """The position channel of ΔH, [9, B, N]."""


class Dynamics(DynamicsModel):
    """Tokens work out together what the action does; each Gaussian then decides its own part."""

    def __init__(self, encoder: EncoderConfig, world: WorldConfig) -> None:
        super().__init__()
        self.action_norm = ReLNLayerNorm(_ACTION_CHANNELS)
        self.action_to_channels = ReLNLinear(_ACTION_CHANNELS, encoder.channels)
        self.open_to_scalars = nn.Linear(1, encoder.scalars)
        sizes = encoder.scalars, encoder.channels, encoder.heads
        self.blocks = nn.Sequential(*(ReLNBlock(*sizes) for _ in range(world.dynamics_blocks)))
        self.propagation = FeaturePropagation(encoder, world)
        joined = self.propagation.channels + _ACTION_CHANNELS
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
