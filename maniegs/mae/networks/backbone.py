"""What the three models need of a backbone."""

from abc import ABC, abstractmethod

from torch import Tensor, nn

from maniegs.equivariant.block import Tokens
from maniegs.gaussians.record import Gaussians
from maniegs.mae.groups import Groups


class Backbone(nn.Module, ABC):
    blocks: nn.Sequential
    splat_features: int

    @abstractmethod
    def embed(self, groups: Groups, visible: int) -> Tokens:
        """A token for each group. Those past the first `visible` know only their places."""

    @abstractmethod
    def read(self, tokens: Tokens) -> Tensor:
        """Features [B, T, scalars] for a head."""

    @abstractmethod
    def describe(self, splats: Gaussians, centres: Tensor, groups: Groups) -> Tensor:
        """Features [B, M, splat_features] of single splats, beside the centres near them."""

    @abstractmethod
    def new_blocks(self, count: int) -> nn.Sequential: ...

    @abstractmethod
    def new_projector(self) -> nn.Module:
        """From tokens to the `Attributes` of their groups."""

    def forward(self, groups: Groups) -> Tensor:
        return self.read(self.blocks(self.embed(groups, groups.centres.shape[1])))
