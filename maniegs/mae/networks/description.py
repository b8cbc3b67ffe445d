"""Each splat as the equivariant backbone reads it: its lift, and invariants of that."""

from math import log, sqrt

import torch
from torch import Tensor
from torch.nn.functional import normalize, pad

from maniegs.base.constants import constant
from maniegs.equivariant.algebra import to_coordinates, to_matrices
from maniegs.equivariant.degree3 import applied, lift_degree3
from maniegs.equivariant.lift import lift_channels
from maniegs.gaussians import harmonics
from maniegs.gaussians.record import Gaussians
from maniegs.mae.networks.attributes import GROUP_RADIUS, TYPICAL_SCALE
from maniegs.mae.networks.references import References, outer


def lifted_channels(sh_degree: int) -> int:
    return (2, 5, 5, 11)[sh_degree]


def invariant_count(sh_degree: int) -> int:
    return 29 + 9 * sh_degree


def lifted(splats: Gaussians, centres: Tensor) -> Tensor:
    """Channels [9, B, M, C] of a size near 1: offset, log-covariance, and view-dependent colour."""
    channels, _ = lift_channels(splats, centres)
    channels = channels * constant((1 / GROUP_RADIUS, 0.5, 1, 1, 1), channels)
    channels[0, ..., 1] -= sqrt(3) * log(TYPICAL_SCALE)  # a multiple of the identity
    degree = harmonics.degree_of(splats.sh)
    if degree == 3:
        carriers = lift_degree3(splats.sh[..., 9:, :].mT)
        for matrix in (to_coordinates(outer(splats.means)), channels[..., 1]):
            channels = torch.cat([channels, 3 * applied(carriers, matrix[..., None])], -1)
    return channels[..., : lifted_channels(degree)]


def flatness(channels: Tensor) -> Tensor:
    """[B, M, 3, 3], traceless and of a norm below 1. It is largest along a flat splat's normal."""
    traceless = channels[4:, ..., 1]
    unit = traceless * (traceless.square().sum(0) + 0.1).rsqrt()
    return -to_matrices(pad(unit, (0, 0, 0, 0, 4, 0)))


def invariants(
    splats: Gaussians, centres: Tensor, channels: Tensor, references: References
) -> Tensor:
    """[B, M, invariant_count]"""
    offsets, shapes = (splats.means - centres) / GROUP_RADIUS, flatness(channels)
    near, far = outer(offsets), outer(splats.means)
    single = [
        (shapes * near).sum((2, 3)),
        (shapes * far).sum((2, 3)),
        (offsets * splats.means).sum(-1),
        channels[0, ..., 1],
        channels[4:, ..., 1].square().sum(0).add(1e-4).sqrt(),
        splats.opacities,
    ]
    parts = [
        references.coordinates(splats.means),
        (references.along_axes(near) + 1e-3).sqrt(),
        2 * references.along_axes(shapes),
        torch.stack(single, -1),
        splats.sh[..., 0, :],
    ]
    if degree := harmonics.degree_of(splats.sh):
        # How strong each band is, and how it looks from outside the object and from its long axis.
        lengthwise = splats.means @ references.projectors[:, 1]
        sights = [harmonics.basis(_softly_unit(way), degree) for way in (splats.means, lengthwise)]
        for band in (slice(n**2, (n + 1) ** 2) for n in range(1, degree + 1)):
            sh = splats.sh[..., band, :]
            parts += [3 * (sh.square().sum(-2) + 1e-6).sqrt()]
            parts += [3 * (sight[..., band, None] * sh).sum(-2) for sight in sights]
    return torch.cat(parts, -1)


def _softly_unit(vectors: Tensor) -> Tensor:
    return normalize(vectors, dim=-1, eps=0.05)
