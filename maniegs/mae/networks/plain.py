"""The baseline of Gaussian-MAE's kind: a transformer on attributes as the file holds them."""

from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, pad

from maniegs.base.errors import InputError
from maniegs.equivariant.block import Tokens
from maniegs.equivariant.layers import mlp
from maniegs.gaussians.record import Gaussians
from maniegs.mae.config import MaeConfig
from maniegs.mae.groups import Groups
from maniegs.mae.networks.attributes import GROUP_RADIUS, TYPICAL_SCALE, Attributes
from maniegs.mae.networks.backbone import Backbone


class PlainBackbone(Backbone):
    def __init__(self, config: MaeConfig) -> None:
        super().__init__()
        self.config, width = config, config.model.scalars
        if width % config.model.heads:
            raise InputError("a plain backbone needs model.heads to divide model.scalars")
        self.splat_features = 14 + 3 * (config.input.sh_degree + 1) ** 2
        self.member = mlp(self.splat_features, width // 2, width)
        self.patch, self.place = mlp(width, width, width), mlp(3, width, width)
        self.blocks = self.new_blocks(config.model.blocks)
        self.norm = nn.LayerNorm(width)

    def embed(self, groups: Groups, visible: int) -> Tokens:
        patches, centres = groups.patches[:, :visible], groups.centres
        members = self.member(self.describe(patches, patches.means[:, :, :1], groups))
        seen = pad(self.patch(members.max(2).values), (0, 0, 0, centres.shape[1] - visible))
        no_channels = centres.new_zeros(9, *centres.shape[:2], 0)
        return Tokens(seen + self.place(centres), no_channels, centres, 0 * centres[:, 0])

    def read(self, tokens: Tokens) -> Tensor:
        return self.norm(tokens.scalars)

    def describe(self, splats: Gaussians, centres: Tensor, groups: Groups) -> Tensor:
        quats = normalize(splats.quats, dim=-1)
        attributes = [
            splats.means,
            (splats.means - centres) / GROUP_RADIUS,
            torch.where(quats[..., :1] < 0, -quats, quats),
            (splats.scales.clamp(min=1e-6) / TYPICAL_SCALE).log(),
            splats.opacities[..., None],
            splats.sh.flatten(-2),
        ]
        return torch.cat(attributes, -1)

    def new_blocks(self, count: int) -> nn.Sequential:
        sizes = self.config.model.scalars, self.config.model.heads
        return nn.Sequential(*(_Block(*sizes) for _ in range(count)))

    def new_projector(self) -> nn.Module:
        return _Projector(self.config)


class _Block(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.layer = nn.TransformerEncoderLayer(
            width, heads, 4 * width, 0, "gelu", batch_first=True, norm_first=True
        )

    def forward(self, tokens: Tokens) -> Tokens:
        return replace(tokens, scalars=self.layer(tokens.scalars))


class _Projector(nn.Module):
    def __init__(self, config: MaeConfig) -> None:
        super().__init__()
        self.sizes = [3, 9, 1, 3 * (config.input.sh_degree + 1) ** 2]
        width, outputs = config.model.scalars, config.input.group_size * sum(self.sizes)
        self.to_attributes = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, outputs))

    def forward(self, tokens: Tokens) -> Attributes:
        values = self.to_attributes(tokens.scalars).unflatten(-1, (-1, sum(self.sizes)))
        offsets, matrices, opacities, sh = values.split(self.sizes, -1)
        matrices = matrices.unflatten(-1, (3, 3))
        return Attributes(
            offsets=GROUP_RADIUS * offsets,
            log_covariances=matrices + matrices.mT,
            opacities=opacities[..., 0].sigmoid(),
            sh=sh.unflatten(-1, (-1, 3)),
        )
