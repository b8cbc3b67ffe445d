"""PerceiverIO over the invariant tokens and the sentence."""

import torch
from einops import rearrange
from perceiver_pytorch.perceiver_io import Attention, PerceiverIO
from torch import Tensor, nn
from torch.nn.functional import pad, scaled_dot_product_attention

from agents.config import PolicyConfig
from maniegs.equivariant.block import Tokens
from maniegs.equivariant.layers import InvariantReadout, ReLNLayerNorm
from maniegs.world_model.config import EncoderConfig
from maniegs.world_model.encoder import Context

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
        for module in self.perceiver.modules():
            if isinstance(module, Attention):
                module.__class__ = _FusedAttention
        self.norm = nn.LayerNorm(encoder.scalars)

    def forward(self, tokens: Tokens, context: Context) -> Tensor:
        """An invariant answer [B, T, S] for each token."""
        queries = tokens.scalars + self.invariants(tokens.channels)
        inputs = torch.cat([queries, context.items], 1)
        present = pad(context.present, (queries.shape[1], 0), value=True)
        return self.norm(queries + self.perceiver(inputs, mask=present, queries=queries))


class _FusedAttention(Attention):
    """The library's attention and weights, in one call that never stores the scores."""

    def forward(
        self,
        inputs: Tensor,
        context: Tensor | None = None,
        mask: Tensor | None = None,
        inverted_attention: bool = False,
    ) -> Tensor:
        assert not inverted_attention
        keys_and_values = self.to_kv(inputs if context is None else context).chunk(2, -1)
        query, key, value = (
            rearrange(tensor, "b n (h d) -> b h n d", h=self.heads)
            for tensor in (self.to_q(inputs), *keys_and_values)
        )
        present = None if mask is None else mask[:, None, None]
        read = scaled_dot_product_attention(query, key, value, present)
        return self.to_out(rearrange(read, "b h n d -> b n (h d)"))
