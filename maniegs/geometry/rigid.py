"""Batched rigid motions and quaternions in torch."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import normalize

from maniegs.base.records import TensorRecord


@dataclass(frozen=True, eq=False)
class Pose(TensorRecord):
    """A frame, or the rigid motion that takes the origin's frame onto it."""

    rotation: Tensor  # [..., 3, 3]
    position: Tensor  # [..., 3]

    @classmethod
    def from_matrix(cls, matrix: Tensor) -> "Pose":
        return cls(matrix[..., :3, :3], matrix[..., :3, 3])

    def turn(self, vectors: Tensor) -> Tensor:
        """Rotate one vector [..., 3] per pose."""
        return (self.rotation @ vectors[..., None])[..., 0]

    def move(self, points: Tensor) -> Tensor:
        """Rotate and shift one point [..., 3] per pose."""
        return self.turn(points) + self.position

    def __matmul__(self, other: "Pose") -> "Pose":
        return Pose(self.rotation @ other.rotation, self.move(other.position))


def wxyz_to_matrix(quats: Tensor) -> Tensor:
    """Rotations [..., 3, 3] of quaternions [..., 4] of any length."""
    # With each component's values side by side in memory, this is quicker than roma.
    parts = quats.movedim(-1, 0).contiguous()
    w, x, y, z = parts * (2 / parts.square().sum(0)).sqrt()
    xx, yy, zz = x * x, y * y, z * z
    xy, xz, yz = x * y, x * z, y * z
    wx, wy, wz = w * x, w * y, w * z
    rows = [1 - yy - zz, xy - wz, xz + wy, xy + wz, 1 - xx - zz, yz - wx, xz - wy, yz + wx]
    return torch.stack([*rows, 1 - xx - yy]).movedim(0, -1).unflatten(-1, (3, 3))


def matrix_to_wxyz(rotations: Tensor) -> Tensor:
    """Unit quaternions whose largest component is positive, as roma's are. This is quicker."""
    xx, xy, xz, yx, yy, yz, zx, zy, zz = rotations.flatten(-2).unbind(-1)
    x, y, z, u, v, w = zy - yz, xz - zx, yx - xy, yz + zy, xz + zx, xy + yx
    a, b, c, d = squares = 1 + xx + yy + zz, 1 + xx - yy - zz, 1 - xx + yy - zz, 1 - xx - yy + zz
    # Each row of 4 q qᵀ is a multiple of q, and the longest gives it best.
    outer = torch.stack([a, x, y, z, x, b, w, v, y, w, c, u, z, v, u, d], -1).unflatten(-1, (4, 4))
    longest = torch.stack(squares, -1).argmax(-1)[..., None, None]
    return normalize(outer.take_along_dim(longest, -2)[..., 0, :], dim=-1)


def wxyz_product(left: Tensor, right: Tensor) -> Tensor:
    """The rotation `right`, then `left`."""
    w, x, y, z = left.unbind(-1)
    rows = [w, -x, -y, -z, x, w, -z, y, y, z, w, -x, z, -y, x, w]
    return torch.einsum("...ij,...j->...i", torch.stack(rows, -1).unflatten(-1, (4, 4)), right)
