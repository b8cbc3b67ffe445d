"""ReLN-Attention (eq. 9) among tokens that have a place."""

import torch
from einops import rearrange
from torch import Tensor, nn
from torch.nn.functional import pad, scaled_dot_product_attention

from maniegs.equivariant.algebra import from_vectors, lowered, to_vectors
from maniegs.equivariant.layers import FORM_SCALE, ReLNLinear

# The fused kernel wants keys and values of one width: with their geometry, both are 32.
_KEY_SCALARS = 19
_VALUE_SCALARS = 20
_ANCHOR_REACH = 0.3


class ReLNAttention(nn.Module):
    """Scores by B(Q, K), by scalars and by distance, in one fused call.

    Each head looks around a point near its token, with its own reach. Positions travel among the
    values, so a token learns where the things that it attends to lie.
    """

    def __init__(self, scalars: int, channels: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.from_scalars = nn.Linear(scalars, heads * (_VALUE_SCALARS + 2 * _KEY_SCALARS))
        self.from_channels = ReLNLinear(channels, heads * 5)
        self.log_sharpness = nn.Parameter(torch.linspace(-3, 1.5, heads))
        self.to_scalars = nn.Linear(heads * (_VALUE_SCALARS + 2), scalars)
        self.to_channels = ReLNLinear(2 * heads, channels, gain=0.5)

    def forward(
        self, scalars: Tensor, channels: Tensor, positions: Tensor, up: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Updates for scalars [B, T, S] and channels [9, B, T, C] at positions [B, T, 3]."""
        plain = rearrange(self.from_scalars(scalars), "b t (h d) -> b h t d", h=self.heads)
        query, key, value = plain.split([_KEY_SCALARS, _KEY_SCALARS, _VALUE_SCALARS], -1)
        mixed = rearrange(self.from_channels(channels), "i b t (n h) -> n i b h t", h=self.heads)
        matrix_query, matrix_key, matrix_value, look, anchor = mixed.unbind(0)
        own = positions[:, None]
        focus = own + to_vectors(look)
        place = own + _ANCHOR_REACH * to_vectors(anchor)

        # -s |focus - place|² is s (2 focus·place - |place|²), but for a term that softmax drops.
        sharpness = self.log_sharpness.exp()[:, None, None]
        queries = [
            query * _KEY_SCALARS**-0.5,
            lowered(matrix_query).movedim(0, -1) / (2 * FORM_SCALE),
            sharpness * pad(2 * focus, (0, 1), value=-1),
        ]
        keys = [key, matrix_key.movedim(0, -1), place, place.square().sum(-1, keepdim=True)]
        values = [value, matrix_value.movedim(0, -1), place]
        attended = scaled_dot_product_attention(
            torch.cat(queries, -1), torch.cat(keys, -1), torch.cat(values, -1), scale=1.0
        ).transpose(1, 2)

        value, matrix_value, place = attended.split([_VALUE_SCALARS, 9, 3], -1)
        offsets = place - positions[:, :, None]
        distances = (offsets.square().sum(-1) + 1e-4).sqrt()
        rises = (offsets * up[:, None, None]).sum(-1)
        return (
            self.to_scalars(torch.cat([value.flatten(2), distances, rises], -1)),
            self.to_channels(torch.cat([matrix_value.movedim(-1, 0), from_vectors(offsets)], -1)),
        )
