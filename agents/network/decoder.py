"""PerceiverIO over the invariant tokens and the sentence."""

import torch
from perceiver_pytorch.perceiver_io import PerceiverIO
from torch import Tensor, nn
from torch.nn.functional import pad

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
        self.norm = nn.LayerNorm(encoder.scalars)

    def forward(self, tokens: Tokens, context: Context) -> Tensor:
        """An invariant answer [B, T, S] for each token."""
        queries = tokens.scalars + self.invariants(tokens.channels)
        inputs = torch.cat([queries, context.words], 1)
        present = pad(context.present, (queries.shape[1], 0), value=True)
        return self.norm(queries + self.perceiver(inputs, mask=present, queries=queries))
