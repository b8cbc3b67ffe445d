"""An object as groups of splats. No step depends on its pose."""

from dataclasses import dataclass, replace

import numpy as np
from torch import Tensor
from torch.nn.functional import pad

from maniegs.base.arrays import Array
from maniegs.base.records import TensorRecord
from maniegs.gaussians.record import Gaussians
from maniegs.geometry.sampling import farthest_point_groups
from maniegs.mae.config import InputConfig

_NEIGHBOUR_POOL = 2  # a group draws its members from this many times as many neighbours
_NUDGE = 0.01


@dataclass(frozen=True, eq=False)
class Groups(TensorRecord):
    """In units of the object's radius of gyration, about its centroid."""

    patches: Gaussians  # [B, T, K], each group's centre first; the groups are in random order
    cloud: Tensor  # [B, N, 3], the means of all the splats that stand for the object

    @property
    def centres(self) -> Tensor:
        return self.patches.means[:, :, 0]

    def first(self, count: int) -> "Groups":
        return replace(self, patches=self.patches[:, :count])


def spread(splats: Gaussians, count: int) -> Gaussians:
    """Exactly `count` of them. Too few repeat."""
    if len(splats) <= count:
        return splats.rows(np.resize(np.arange(len(splats)), count))
    return splats.rows(_farthest(splats.means.numpy(), 0, count, 1)[:, 0])


def normalised(splats: Gaussians, sample: Gaussians, sh_degree: int) -> Gaussians:
    """Centred and scaled as `sample` needs it, with exactly so many SH bands."""
    centre = sample.means.mean(0)
    radius = (sample.means - centre).square().sum(-1).mean().sqrt().clamp(min=1e-30)
    sh = pad(splats.sh, (0, 0, 0, (sh_degree + 1) ** 2 - splats.sh.shape[-2]))
    return replace(
        splats, means=(splats.means - centre) / radius, scales=splats.scales / radius, sh=sh
    )


def grouped(sample: Gaussians, config: InputConfig, rng: np.random.Generator) -> Groups:
    """One random grouping, with no batch axis."""
    pool = _NEIGHBOUR_POOL * config.group_size
    groups = _farthest(sample.means.numpy(), int(rng.integers(len(sample))), config.groups, pool)
    ranks = np.append(0, 1 + rng.permutation(pool - 1)[: config.group_size - 1])
    return Groups(sample.rows(rng.permutation(groups)[:, ranks]), sample.means)


def _farthest(points: Array, start: int, groups: int, size: int) -> Array:
    """Each point leans towards another, or rounding would settle the ties of points on a grid."""
    shares = _NUDGE * np.random.default_rng(0).random((len(points), 1), np.float32)
    keys = points + shares * (np.roll(points, len(points) // 3, 0) - points)
    return farthest_point_groups(keys, np.ones(len(keys), keys.dtype), start, groups, size)
