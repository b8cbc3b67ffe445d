"""The encoder that the world model and the policy share."""

from dataclasses import dataclass, replace

from einops import rearrange
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from maniegs.base.records import TensorRecord
from maniegs.encoder.config import EncoderConfig
from maniegs.encoder.embedding import SceneEmbedding
from maniegs.encoder.plain import PlainEmbedding
from maniegs.equivariant.algebra import from_vectors, to_vectors
from maniegs.equivariant.block import ReLNBlock, Tokens
from maniegs.equivariant.layers import ReLNLinear
from maniegs.perception.frame import PatchScene

_CONTEXT_HEADS, _CONTEXT_WIDTH = 2, 64


@dataclass(frozen=True, eq=False)
class Context(TensorRecord):
    """Invariant information from outside the scene, such as a sentence."""

    bias: Tensor  # [B, T or 1, S], added to the tokens
    words: Tensor  # [B, L, S], which tokens attend to
    present: Tensor  # [B, L], false on padding


class Encoder(nn.Module):
    def __init__(self, config: EncoderConfig) -> None:
        super().__init__()
        embedding = SceneEmbedding if config.lift else PlainEmbedding
        self.embedding = embedding(config.scalars, config.channels)
        self.vectors_only = config.vectors_only
        self.readers = nn.ModuleList(_ContextReader(config.scalars) for _ in range(config.blocks))
        self.blocks = nn.ModuleList(
            ReLNBlock(config.scalars, config.channels, config.heads) for _ in range(config.blocks)
        )
        if not config.tied_weights:
            for layer in self.modules():
                if isinstance(layer, ReLNLinear):
                    layer.untie()

    def forward(self, scene: PatchScene, context: Context) -> Tokens:
        tokens = self.embedding(scene)
        if self.vectors_only:  # no later layer leads out of so(3)
            tokens = replace(tokens, channels=from_vectors(to_vectors(tokens.channels)))
        tokens = replace(tokens, scalars=tokens.scalars + context.bias)
        for reader, block in zip(self.readers, self.blocks, strict=True):
            tokens = block(replace(tokens, scalars=reader(tokens.scalars, context)))
        return tokens


class _ContextReader(nn.Module):
    """Cross-attention from the tokens' scalars to the context."""

    def __init__(self, scalars: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(scalars)
        self.query = nn.Linear(scalars, _CONTEXT_WIDTH)
        self.key_value = nn.Linear(scalars, 2 * _CONTEXT_WIDTH)
        self.output = nn.Linear(_CONTEXT_WIDTH, scalars)

    def forward(self, scalars: Tensor, context: Context) -> Tensor:
        projected = self.query(self.norm(scalars)), *self.key_value(context.words).chunk(2, -1)
        query, key, value = (
            rearrange(tensor, "b t (h d) -> b h t d", h=_CONTEXT_HEADS) for tensor in projected
        )
        read = scaled_dot_product_attention(query, key, value, context.present[:, None, None])
        return scalars + self.output(rearrange(read, "b h t d -> b t (h d)"))
