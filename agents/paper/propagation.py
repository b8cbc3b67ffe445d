"""How a Gaussian learns about the scene: from the token that it belongs to."""

import torch
from torch import Tensor, nn

from agents.config import WorldConfig
from maniegs.encoder.config import EncoderConfig
from maniegs.encoder.embedding import GAUSSIAN_CHANNELS, gaussian_features
from maniegs.equivariant.block import Tokens
from maniegs.equivariant.layers import ReLNLayerNorm, ReLNLinear
from maniegs.equivariant.lift import LIFTED_SCALARS
from maniegs.perception.frame import Cloud
from maniegs.perception.parts import Part


class FeaturePropagation(nn.Module):
    """Joins each Gaussian's own lift with features of its nearest token, or the gripper's."""

    def __init__(self, encoder: EncoderConfig, world: WorldConfig) -> None:
        super().__init__()
        self.scalars = world.scalars + LIFTED_SCALARS + 1
        self.channels = world.channels + GAUSSIAN_CHANNELS
        self.from_scalars = nn.Sequential(
            nn.LayerNorm(encoder.scalars), nn.Linear(encoder.scalars, world.scalars)
        )
        self.from_channels = ReLNLinear(encoder.channels, world.channels)
        self.norm = ReLNLayerNorm(self.channels)

    def forward(self, cloud: Cloud, tokens: Tokens) -> tuple[Tensor, Tensor]:
        """Scalars [B, N, self.scalars] and channels [9, B, N, self.channels]."""
        batch, count = tokens.positions.shape[:2]
        on_hand = cloud.parts == Part.HAND
        with torch.no_grad():
            nearest = torch.cdist(cloud.gaussians.means, tokens.positions[:, :-1]).argmin(-1)
            owners = nearest.masked_fill(on_hand, count - 1)
            owners += count * torch.arange(batch, device=owners.device)[:, None]

        def of_owner(values: Tensor, batch_axis: int = 0) -> Tensor:
            rows = values.flatten(batch_axis, batch_axis + 1)
            return rows.index_select(batch_axis, owners.flatten()).unflatten(
                batch_axis, owners.shape
            )

        channels, scalars = gaussian_features(cloud.gaussians, of_owner(tokens.positions))
        propagated = of_owner(self.from_scalars(tokens.scalars))
        scalars = torch.cat([scalars, on_hand[..., None].to(scalars), propagated], -1)
        channels = torch.cat([channels, of_owner(self.from_channels(tokens.channels), 1)], -1)
        return scalars, self.norm(channels)
