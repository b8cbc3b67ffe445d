"""What the autoencoder rebuilds of a group, and how well."""

from dataclasses import dataclass
from math import log

import torch
from torch import Tensor

from maniegs.base.records import TensorRecord
from maniegs.gaussians.points import quats_and_variances
from maniegs.gaussians.record import Gaussians

TYPICAL_SCALE = 0.04  # of a splat, in radii of gyration
GROUP_RADIUS = 0.3

_WEIGHTS = {"position": 10.0, "covariance": 0.2, "opacity": 1.0, "colour": 0.5}


@dataclass(frozen=True, eq=False)
class Attributes(TensorRecord):
    offsets: Tensor  # [B, T, K, 3], from the group's centre
    log_covariances: Tensor  # [B, T, K, 3, 3], in TYPICAL_SCALE². A quaternion is not unique
    opacities: Tensor  # [B, T, K]
    sh: Tensor  # [B, T, K, bands, 3]

    @classmethod
    def of(cls, patches: Gaussians) -> "Attributes":
        axes, logs = patches.axes(), 2 * (patches.scales.clamp(min=1e-6).log() - log(TYPICAL_SCALE))
        offsets = patches.means - patches.means[:, :, :1]
        return cls(offsets, (axes * logs[..., None, :]) @ axes.mT, patches.opacities, patches.sh)

    def as_patches(self, centres: Tensor) -> Gaussians:
        quats, logs = quats_and_variances(self.log_covariances)
        scales = TYPICAL_SCALE * (logs / 2).exp()
        return Gaussians(centres[:, :, None] + self.offsets, quats, scales, self.opacities, self.sh)


def rebuilding_losses(rebuilt: Attributes, true: Attributes) -> dict[str, Tensor]:
    """Chamfer distances: each splat beside the nearest in the other group, in both directions."""
    with torch.no_grad():
        gaps = torch.cdist(rebuilt.offsets, true.offsets)
    forth, back = _misses(rebuilt, true, gaps.argmin(3)), _misses(true, rebuilt, gaps.argmin(2))
    terms = {name: (a + b) / 2 for name, a, b in zip(_WEIGHTS, forth, back, strict=True)}
    return {"total": torch.stack([_WEIGHTS[name] * terms[name] for name in terms]).sum(), **terms}


def _misses(source: Attributes, target: Attributes, nearest: Tensor) -> list[Tensor]:
    """Norms, and no sums over coordinates, which would change with the pose."""
    misses = []
    for own, other in zip(vars(source).values(), vars(target).values(), strict=True):
        own, other = (values.reshape(*nearest.shape, -1) for values in (own, other))
        differences = own - other.gather(2, nearest[..., None].expand_as(other))
        misses.append((differences.square().sum(-1) + 1e-6).sqrt().mean())
    return misses
