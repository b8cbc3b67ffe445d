"""Pointwise ReLN layers (section 4.1) on matrix channels [9, ..., C]."""

import torch
from torch import Tensor, nn

from maniegs.equivariant.algebra import PART_OF_COORDINATE, bracket, killing_form

FORM_SCALE = 6.0  # the size of B on matrices of unit norm


def mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    """The network used wherever scalars meet only scalars."""
    return nn.Sequential(nn.Linear(inputs, hidden), nn.SiLU(), nn.Linear(hidden, outputs))


class ReLNLinear(nn.Module):
    """Mixes channels, with separate weights for the three parts of gl(3), and no bias."""

    parts: Tensor

    def __init__(self, inputs: int, outputs: int, gain: float = 1.0) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(3, inputs, outputs) * gain * inputs**-0.5)
        self.register_buffer("parts", torch.tensor(PART_OF_COORDINATE), persistent=False)

    def forward(self, channels: Tensor) -> Tensor:
        mixed = torch.bmm(channels.flatten(1, -2), self.weight.index_select(0, self.parts))
        return mixed.view(*channels.shape[:-1], -1)

    def untie(self) -> None:
        """Draw separate weights for each coordinate: the same work, but with no symmetry."""
        self.parts = torch.arange(len(self.parts))
        drawn = torch.randn(len(self.parts), *self.weight.shape[1:])
        self.weight = nn.Parameter(drawn * self.weight.detach().square().mean().sqrt())


class ReLNReLU(nn.Module):
    """X + max(B(X, D), 0) D, with D = Linear(X). Cubic in X, so normalise before it."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.direction = ReLNLinear(channels, channels, gain=1 / FORM_SCALE)

    def forward(self, channels: Tensor) -> Tensor:
        direction = self.direction(channels)
        return channels + killing_form(channels, direction).relu() * direction


class ReLNBracket(nn.Module):
    """X + [Linear(X), Linear(X)]: the only layer that can form a cross product."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.left = ReLNLinear(channels, channels)
        self.right = ReLNLinear(channels, channels)

    def forward(self, channels: Tensor) -> Tensor:
        return channels + bracket(self.left(channels), self.right(channels))


class ReLNLayerNorm(nn.Module):
    """Divides by the root mean square of the channels' Frobenius norms.

    Eq. 10 also centres the norms, which flips half of the channels and jumps where one is zero.
    The large `softness` keeps the gradient finite there, and lets short vectors stay short.
    """

    def __init__(self, channels: int, softness: float = 1.0) -> None:
        super().__init__()
        self.gain = nn.Parameter(torch.ones(channels))
        self.softness = softness

    def forward(self, channels: Tensor) -> Tensor:
        mean_square = (channels * channels).sum(0).mean(-1, keepdim=True)
        return channels * ((mean_square + self.softness).rsqrt() * self.gain)


class InvariantReadout(nn.Module):
    """Scalars [..., outputs] that no rotation changes: B of two mixtures of the channels."""

    def __init__(self, channels: int, outputs: int) -> None:
        super().__init__()
        self.left = ReLNLinear(channels, outputs)
        self.right = ReLNLinear(channels, outputs)

    def forward(self, channels: Tensor) -> Tensor:
        return killing_form(self.left(channels), self.right(channels)) / FORM_SCALE


class ScalarGate(nn.Module):
    """Scales each channel by a linear function of invariant scalars [..., S]."""

    def __init__(self, scalars: int, channels: int, closed: bool = False) -> None:
        """A `closed` gate lets nothing through until it is trained."""
        super().__init__()
        self.gates = nn.Linear(scalars, channels)
        if closed:
            nn.init.zeros_(self.gates.weight)
            nn.init.zeros_(self.gates.bias)

    def forward(self, channels: Tensor, scalars: Tensor) -> Tensor:
        return channels * self.gates(scalars)
