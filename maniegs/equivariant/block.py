"""A transformer block over two streams: invariant scalars and matrix channels."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn

from maniegs.equivariant.algebra import bracket_with_axis, from_vectors, killing_form
from maniegs.equivariant.attention import ReLNAttention
from maniegs.equivariant.layers import (
    FORM_SCALE,
    InvariantReadout,
    ReLNBracket,
    ReLNLayerNorm,
    ReLNLinear,
    ReLNReLU,
    ScalarGate,
)

LENGTH_UNIT = 0.1  # metres that a layer sees as 1
_NONLINEAR_CHANNELS = 4  # a bracket costs 64 products a channel


@dataclass(frozen=True, eq=False)
class Tokens:
    scalars: Tensor  # [B, T, S]
    channels: Tensor  # [9, B, T, C]
    positions: Tensor  # [B, T, 3], metres
    up: Tensor  # [B, 3], against gravity

    def first(self, count: int) -> "Tokens":
        """The first `count` samples of the batch."""
        return Tokens(
            self.scalars[:count], self.channels[:, :count], self.positions[:count], self.up[:count]
        )

    def plus(self, scalars: Tensor, channels: Tensor) -> "Tokens":
        return replace(self, scalars=self.scalars + scalars, channels=self.channels + channels)


class ReLNFeedForward(nn.Module):
    """Traffic both ways: invariants of the channels feed the scalars, which gate the channels."""

    def __init__(self, scalars: int, channels: int) -> None:
        super().__init__()
        terms = 2 * channels + _NONLINEAR_CHANNELS + 1
        self.nonlinear = nn.Sequential(
            ReLNLinear(channels, _NONLINEAR_CHANNELS),
            ReLNBracket(_NONLINEAR_CHANNELS),
            ReLNReLU(_NONLINEAR_CHANNELS),
        )
        self.readout = InvariantReadout(terms, channels)
        self.hidden = nn.Sequential(nn.Linear(scalars + 2 * channels, 2 * scalars), nn.SiLU())
        self.to_scalars = nn.Linear(2 * scalars, scalars)
        self.gate = ScalarGate(2 * scalars, terms)
        self.to_channels = ReLNLinear(terms, channels)

    def forward(self, scalars: Tensor, channels: Tensor, up: Tensor) -> tuple[Tensor, Tensor]:
        vertical = from_vectors(up)[:, :, None, None].expand(*channels.shape[:-1], 1)
        # A channel and its bracket with the vertical span every turn of it about the vertical.
        turned = bracket_with_axis(up, channels)
        terms = torch.cat([channels, turned, self.nonlinear(channels), vertical], -1)
        rises = killing_form(channels, vertical) / FORM_SCALE
        hidden = self.hidden(torch.cat([scalars, self.readout(terms), rises], -1))
        return self.to_scalars(hidden), self.to_channels(self.gate(terms, hidden))


class ReLNBlock(nn.Module):
    """Attention, then a feed-forward layer, each normalised before and added after."""

    def __init__(self, scalars: int, channels: int, heads: int) -> None:
        super().__init__()
        self.scalar_norms = nn.ModuleList(nn.LayerNorm(scalars) for _ in range(2))
        self.channel_norms = nn.ModuleList(ReLNLayerNorm(channels) for _ in range(2))
        self.attention = ReLNAttention(scalars, channels, heads)
        self.feed_forward = ReLNFeedForward(scalars, channels)

    def forward(self, tokens: Tokens) -> Tokens:
        places = (tokens.positions - tokens.positions.mean(1, keepdim=True)) / LENGTH_UNIT
        tokens = tokens.plus(*self.attention(*self._normalised(tokens, 0), places, tokens.up))
        return tokens.plus(*self.feed_forward(*self._normalised(tokens, 1), tokens.up))

    def _normalised(self, tokens: Tokens, layer: int) -> tuple[Tensor, Tensor]:
        return self.scalar_norms[layer](tokens.scalars), self.channel_norms[layer](tokens.channels)
