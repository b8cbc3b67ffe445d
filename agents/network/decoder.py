"""PerceiverIO over the invariant tokens and the sentence."""

import torch
from perceiver_pytorch.perceiver_io import Attention, PerceiverIO, PreNorm
from torch import Tensor, nn
from torch.nn.functional import pad, scaled_dot_product_attention

from agents.config import PolicyConfig
from maniegs.encoder.config import EncoderConfig
from maniegs.encoder.encoder import Context
from maniegs.equivariant.block import Tokens
from maniegs.equivariant.layers import InvariantReadout, ReLNLayerNorm

_CROSS_HEADS, _CROSS_HEAD_WIDTH = 2, 32


class Decoder(nn.Module):
    def __init__(self, encoder: EncoderConfig, policy: PolicyConfig) -> None:
        super().__init__()
        self.invariants = nn.Sequential(
            ReLNLayerNorm(encoder.channels),
            InvariantReadout(encoder.channels, encoder.channels),
            nn.Linear(encoder.channels, encoder.scalars),
        )
        self.perceiver = PerceiverIO(
            depth=policy.depth,
            dim=encoder.scalars,
            queries_dim=encoder.scalars,
            num_latents=policy.latents,
            latent_dim=policy.latent_width,
            cross_heads=_CROSS_HEADS,
            cross_dim_head=_CROSS_HEAD_WIDTH,
            latent_heads=policy.heads,
            latent_dim_head=policy.latent_width // policy.heads,
        )
        for layer in list(self.perceiver.modules()):
            if isinstance(layer, PreNorm) and isinstance(layer.fn, Attention):
                layer.fn = _FusedAttention(layer.fn)
        self.norm = nn.LayerNorm(encoder.scalars)

    def forward(self, tokens: Tokens, context: Context) -> Tensor:
        """An invariant answer [B, T, S] for each token."""
        queries = tokens.scalars + self.invariants(tokens.channels)
        inputs = torch.cat([queries, context.words], 1)
        present = pad(context.present, (queries.shape[1], 0), value=True)
        return self.norm(queries + self.perceiver(inputs, mask=present, queries=queries))


class _FusedAttention(nn.Module):
    """The library's weights, in a call that never stores the scores: twice as fast when large."""

    def __init__(self, plain: Attention) -> None:
        super().__init__()
        self.heads = plain.heads
        self.to_q, self.to_kv, self.to_out = plain.to_q, plain.to_kv, plain.to_out

    def forward(
        self, inputs: Tensor, context: Tensor | None = None, mask: Tensor | None = None, **_: bool
    ) -> Tensor:
        keys_and_values = self.to_kv(inputs if context is None else context).chunk(2, -1)
        heads = (
            each.unflatten(-1, (self.heads, -1)) for each in (self.to_q(inputs), *keys_and_values)
        )
        query, key, value = (each.transpose(1, 2) for each in heads)
        present = None if mask is None else mask[:, None, None]
        read = scaled_dot_product_attention(query, key, value, present)
        return self.to_out(read.transpose(1, 2).flatten(2))
