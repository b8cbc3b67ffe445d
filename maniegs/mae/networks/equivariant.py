"""The backbone of ReLN layers. What it reads out does not change with the object's pose."""

import torch
from einops import rearrange
from torch import Tensor, nn
from torch.nn.functional import pad

from maniegs.equivariant.algebra import to_matrices, to_vectors
from maniegs.equivariant.block import LENGTH_UNIT, ReLNBlock, Tokens
from maniegs.equivariant.degree3 import degree3_between
from maniegs.equivariant.layers import InvariantReadout, ReLNLayerNorm, ReLNLinear, ScalarGate, mlp
from maniegs.equivariant.lift import channels_to_sh
from maniegs.gaussians.record import Gaussians
from maniegs.mae.config import MaeConfig
from maniegs.mae.groups import Groups
from maniegs.mae.networks import description
from maniegs.mae.networks.attributes import GROUP_RADIUS, Attributes
from maniegs.mae.networks.backbone import Backbone
from maniegs.mae.networks.references import PLACE_CHANNELS, PLACE_SCALARS, References

_POOLS = 2
_RADIUS = 1.5 * LENGTH_UNIT  # the size at which the blocks see an object


class EquivariantBackbone(Backbone):
    def __init__(self, config: MaeConfig) -> None:
        super().__init__()
        self.config, degree = config, config.input.sh_degree
        scalars, channels = config.model.scalars, config.model.channels
        self.splat_features, self.pooled = description.invariant_count(degree), 2 * scalars // 3
        self.member = mlp(self.splat_features, scalars // 2, self.pooled + _POOLS)
        self.patch = mlp(self.pooled, scalars, scalars)
        self.from_patch = ReLNLinear(_POOLS * description.lifted_channels(degree), channels)
        self.place = mlp(PLACE_SCALARS, scalars, scalars)
        self.from_place = ReLNLinear(PLACE_CHANNELS, channels)
        self.blocks = self.new_blocks(config.model.blocks)
        self.readout = nn.Sequential(
            ReLNLayerNorm(channels),
            InvariantReadout(channels, channels),
            nn.Linear(channels, scalars),
        )
        self.norm = nn.LayerNorm(scalars)

    def embed(self, groups: Groups, visible: int) -> Tokens:
        splats, centres, lifted, references = _members(groups.first(visible))
        members = self.member(description.invariants(splats, centres, lifted, references))
        described, weights = members.unflatten(1, (visible, -1)).split([self.pooled, _POOLS], -1)
        pooled = rearrange(lifted, "i b (t k) c -> b t (i c) k", t=visible) @ weights
        pooled = rearrange(pooled / weights.shape[2], "b t (i c) p -> i b t (c p)", i=9)
        scalars, channels = references.places(groups.centres)
        masked = (0, 0, 0, scalars.shape[1] - visible)
        return Tokens(
            scalars=self.place(scalars) + pad(self.patch(described.max(2).values), masked),
            channels=self.from_place(channels) + pad(self.from_patch(pooled), masked),
            positions=_RADIUS * groups.centres,
            up=references.skews[:, 1],
        )

    def read(self, tokens: Tokens) -> Tensor:
        return self.norm(tokens.scalars + self.readout(tokens.channels))

    def describe(self, splats: Gaussians, centres: Tensor, groups: Groups) -> Tensor:
        lifted = description.lifted(splats, centres)
        return description.invariants(splats, centres, lifted, _members(groups)[-1])

    def new_blocks(self, count: int) -> nn.Sequential:
        sizes = self.config.model.scalars, self.config.model.channels, self.config.model.heads
        return nn.Sequential(*(ReLNBlock(*sizes) for _ in range(count)))

    def new_projector(self) -> nn.Module:
        return _Projector(self.config)


def _members(groups: Groups) -> tuple[Gaussians, Tensor, Tensor, References]:
    """The groups' splats in one row, with each one's centre and lift, and the object's axes."""
    splats = groups.patches.map(lambda tensor: tensor.flatten(1, 2))
    centres = groups.centres.repeat_interleave(groups.patches.means.shape[2], 1)
    lifted = description.lifted(splats, centres)
    references = References.of(groups.cloud, splats.means, description.flatness(lifted))
    return splats, centres, lifted, references


class _Projector(nn.Module):
    """The inverse lift of gated channels: geometry, three colours, and pairs for degree 3."""

    def __init__(self, config: MaeConfig) -> None:
        super().__init__()
        self.size, self.degree = config.input.group_size, config.input.sh_degree
        outputs = self.size * (1, 4, 4, 10)[self.degree]
        self.norm = nn.LayerNorm(config.model.scalars)
        self.mix = nn.Sequential(
            ReLNLayerNorm(config.model.channels), ReLNLinear(config.model.channels, outputs)
        )
        self.gate = ScalarGate(config.model.scalars, outputs)
        self.to_invariants = nn.Linear(config.model.scalars, self.size * 5)

    def forward(self, tokens: Tokens) -> Attributes:
        scalars = self.norm(tokens.scalars)
        channels = self.gate(self.mix(tokens.channels), scalars).unflatten(-1, (self.size, -1))
        invariants = self.to_invariants(scalars).unflatten(-1, (self.size, 5))
        geometry = to_matrices(channels[..., 0])
        sizes = invariants[..., :1].expand(*geometry.shape[:-1]).diag_embed()
        bands = [invariants[..., None, 2:]]
        if self.degree:
            bands.append(channels_to_sh(channels[..., 1:4], min(self.degree, 2))[..., 1:, :])
        if self.degree == 3:
            bands.append(degree3_between(channels[..., 4:7], channels[..., 7:]).mT)
        return Attributes(
            offsets=GROUP_RADIUS * to_vectors(channels[..., 0]),
            log_covariances=geometry + geometry.mT + sizes,
            opacities=invariants[..., 1].sigmoid(),
            sh=torch.cat(bands, -2),
        )
