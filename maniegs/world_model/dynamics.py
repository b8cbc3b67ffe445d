"""The equivariant dynamics (eq. 11-12): the rigid motion that an action gives each body."""

from typing import Any

import torch
from torch import Tensor, nn

from maniegs.equivariant.algebra import from_vectors, hat, to_coordinates, to_vectors
from maniegs.equivariant.block import LENGTH_UNIT, ReLNFeedForward
from maniegs.equivariant.layers import ReLNLayerNorm, ReLNLinear, ScalarGate, mlp
from maniegs.geometry.rigid import Pose
from maniegs.world_model.action import lift_action
from maniegs.world_model.contact_features import SCALARS, ContactFeatures

# Each proposal's weight before any training, for a body that is held and one that is not.
_SHIFTS = {
    "swing": (1, 0),
    "along x": (1, 0),
    "along y": (1, 0),
    "along z": (1, 0),
    "fall": (1, 0),
    "push": (0, 1),
    "drag": (0, 0),
}
_SPINS = {"gripper": (1, 0), "push": (0, 1)}
_PROPOSALS, _CONTEXT = len(_SHIFTS) + len(_SPINS), 7
_INVARIANTS = SCALARS + 2 * _PROPOSALS
_WIDTH, _CHANNELS, _LAYERS = 48, 8, 2
_CORRECTION = 0.1  # the size of a learned term, beside a proposal's


class Dynamics(nn.Module):
    """ΔH is a sum of the lifted proposals, with invariant weights, and a small learned term."""

    priors: Tensor
    rivals: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.to_scalars = mlp(_INVARIANTS, _WIDTH, _WIDTH)
        self.to_channels = ReLNLinear(_PROPOSALS + _CONTEXT, _CHANNELS)
        self.scalar_norms = nn.ModuleList(nn.LayerNorm(_WIDTH) for _ in range(_LAYERS + 1))
        self.channel_norms = nn.ModuleList(ReLNLayerNorm(_CHANNELS) for _ in range(_LAYERS + 1))
        self.layers = nn.ModuleList(ReLNFeedForward(_WIDTH, _CHANNELS) for _ in range(_LAYERS))
        self.weights = nn.Linear(_WIDTH, _PROPOSALS + 1)
        self.mix = ReLNLinear(_CHANNELS, 2)
        self.gate = ScalarGate(_WIDTH, 2, closed=True)
        for parameter in self.weights.parameters():
            nn.init.zeros_(parameter)
        priors = torch.tensor([*_SHIFTS.values(), *_SPINS.values(), (1, 1)], dtype=torch.float)
        self.register_buffer("priors", priors.T, persistent=False)
        rivals = [name in ("push", "drag") for name in _SHIFTS] + [False] * len(_SPINS)
        self.register_buffer("rivals", torch.tensor(rivals), persistent=False)

    def forward(self, bodies: ContactFeatures) -> Pose:
        """Each body's motion [B]: a turn about its middle, and a shift."""
        shift, spin = to_vectors(self.change(bodies)).unbind(-2)
        rotation = torch.linalg.matrix_exp(hat(spin))
        turned = (rotation @ bodies.middle[..., None])[..., 0]
        return Pose(rotation, bodies.middle + LENGTH_UNIT * shift - turned)

    def change(self, bodies: ContactFeatures) -> Tensor:
        """ΔH [9, B, 2]. Its skew parts are the shift and the spin."""
        proposals, context, invariants = lifted(bodies)
        scalars = self.to_scalars(invariants)[:, None]
        channels = self.to_channels(torch.cat([_bounded(proposals), context], -1))[:, :, None]
        for index, layer in enumerate(self.layers):
            normalised = self.scalar_norms[index](scalars), self.channel_norms[index](channels)
            more_scalars, more_channels = layer(*normalised, bodies.up)
            scalars, channels = scalars + more_scalars, channels + more_channels
        scalars = self.scalar_norms[-1](scalars)[:, 0]
        channels = self.channel_norms[-1](channels)[:, :, 0]

        prior = torch.lerp(self.priors[1], self.priors[0], bodies.scalars[:, :1])
        weights, corrected = _Saturated.apply(prior + self.weights(scalars)).split(
            [_PROPOSALS, 1], -1
        )
        # Pushing and dragging are two accounts of one motion, so they must not add up.
        rivals = weights * self.rivals
        weights = weights - rivals + rivals / rivals.sum(-1, keepdim=True).clamp(min=1)
        shifts, spins = (weights * proposals).split([len(_SHIFTS), len(_SPINS)], -1)
        correction = _CORRECTION * corrected * self.gate(self.mix(channels), scalars)
        return torch.stack([shifts.sum(-1), spins.sum(-1)], -1) + correction


def lifted(bodies: ContactFeatures) -> tuple[Tensor, Tensor, Tensor]:
    """The proposals and their context as channels [9, B, C], and invariants [B, S]."""
    start, held = bodies.motion.start, bodies.scalars[:, :1]
    action = lift_action(bodies.motion, bodies.middle[:, None])[:, :, 0]
    v, omega, from_start, from_target, carried = action.unbind(-1)
    travel = to_vectors(v)
    # Split along the gripper's axes, since a drawer follows only one part of a move.
    parts = start.rotation.mT * (travel[:, None] @ start.rotation).mT
    with_gripper = [carried - v, *from_vectors(parts).unbind(-1)]
    by_contact = [bodies.fall, bodies.push_shift, bodies.drag]
    proposals = torch.cat(
        [
            held * torch.stack(with_gripper, -1),
            from_vectors(torch.stack(by_contact, 1) / LENGTH_UNIT),
            held * omega[..., None],
            from_vectors(bodies.push_spin)[..., None],
        ],
        -1,
    )
    # The gripper is symmetric, so its fingers' axis has no sign.
    fingers, approach = start.rotation[..., 1], start.rotation[..., 2]
    matrices = [
        bodies.shape / (bodies.shape.diagonal(dim1=1, dim2=2).sum(-1) + 1e-3)[:, None, None],
        bodies.facing,
        fingers[:, :, None] * fingers[:, None],
    ]
    vectors = [_bounded(v[..., None])[..., 0], from_start, from_target, from_vectors(approach)]
    context = torch.stack([*vectors, *map(to_coordinates, matrices)], -1)
    sizes = (proposals.square().sum(0) + 1e-12).sqrt()
    invariants = torch.cat([bodies.scalars, (sizes / 2).tanh(), (4 * sizes).tanh()], -1)
    return proposals, context, invariants


def _bounded(channels: Tensor) -> Tensor:
    return channels * (1 + channels.square().sum(0) / 4).rsqrt()


class _Saturated(torch.autograd.Function):
    """From 0 to 1, and exactly those: a held block must not lag.

    Beyond them, a gradient passes only if it leads back, so a weight neither dies nor drifts off.
    """

    @staticmethod
    def forward(context: Any, weights: Tensor) -> Tensor:
        context.save_for_backward(weights - weights.clamp(0, 1))
        return weights.clamp(0, 1)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Tensor:
        (excess,) = context.saved_tensors
        return gradient * (excess * gradient >= 0)
