"""An object's own axes, which do for it what gravity and the gripper do for a scene."""

from dataclasses import dataclass

import torch
from torch import Tensor

from maniegs.equivariant.algebra import from_vectors, to_coordinates

MATRICES, VECTORS = 4, 2
PLACE_SCALARS = MATRICES * (1 + VECTORS) + 2 * MATRICES
PLACE_CHANNELS = MATRICES + VECTORS + 1

_SHARPNESS = 20.0


@dataclass(frozen=True, eq=False)
class References:
    """Smooth in the points. Eigenvectors have no sign, and jump where two values are equal."""

    projectors: Tensor  # [B, 4, 3, 3]: onto all, the longest, the shortest and the most faced axis
    skews: Tensor  # [B, 2, 3]: the ways in which its mass and its faces are lopsided
    proportions: Tensor  # [B, 8], invariant

    @classmethod
    def of(cls, cloud: Tensor, means: Tensor, flatness: Tensor) -> "References":
        """From all means [B, N, 3], and some [B, M, 3] with their shapes [B, M, 3, 3]."""
        spread = cloud.mT @ cloud / cloud.shape[1]
        faces = flatness.mean(1)
        weights = torch.linalg.matrix_exp(_SHARPNESS * torch.stack([spread, -spread, faces], 1))
        soft = weights / weights.diagonal(dim1=2, dim2=3).sum(-1)[..., None, None]
        identity = torch.eye(3, dtype=soft.dtype, device=soft.device).expand(len(soft), 1, 3, 3)
        projectors = torch.cat([identity, soft], 1)
        skews = [
            4 * (cloud * cloud.square().sum(-1, keepdim=True)).mean(1),
            10 * (flatness * means[:, :, None]).sum(-1).mean(1),
        ]
        moments = torch.stack([spread, faces], 1).flatten(2)
        proportions = 4 * (projectors.flatten(2) @ moments.mT).flatten(1) - 1
        return cls(projectors, torch.stack(skews, 1), proportions)

    def along_axes(self, matrices: Tensor) -> Tensor:
        """Invariants [B, M, 4] of matrices [B, M, 3, 3]."""
        return matrices.flatten(2) @ self.projectors.flatten(2).mT

    def coordinates(self, points: Tensor) -> Tensor:
        """Invariants [B, M, 12] of points [B, M, 3]: how far along each axis, and on which side."""
        sides = (self.skews[:, None] @ self.projectors).flatten(1, 2)
        distances = (self.along_axes(outer(points)) + 1e-3).sqrt()
        return torch.cat([2 * distances - 1, (2 * points @ sides.mT).tanh()], -1)

    def places(self, points: Tensor) -> tuple[Tensor, Tensor]:
        """Scalars [B, M, PLACE_SCALARS] and channels [9, B, M, PLACE_CHANNELS] of points."""
        count = points.shape[1]
        scalars = [self.coordinates(points), self.proportions[:, None].expand(-1, count, -1)]
        shared = torch.cat([to_coordinates(self.projectors), from_vectors(self.skews)], -1)
        own = (from_vectors(points) + to_coordinates(outer(points)))[..., None]
        channels = [shared[:, :, None].expand(-1, -1, count, -1), own]
        return torch.cat(scalars, -1), torch.cat(channels, -1)


def outer(vectors: Tensor) -> Tensor:
    return vectors[..., None] * vectors[..., None, :]
