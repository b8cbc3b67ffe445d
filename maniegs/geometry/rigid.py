"""Batched rigid motions and quaternions in torch."""

from dataclasses import dataclass

import roma
import torch
from torch import Tensor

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
    return roma.quat_xyzw_to_wxyz(roma.rotmat_to_unitquat(rotations))


def wxyz_product(left: Tensor, right: Tensor) -> Tensor:
    """The rotation `right`, then `left`."""
    w, x, y, z = left.unbind(-1)
    rows = [w, -x, -y, -z, x, w, -z, y, y, z, w, -x, z, -y, x, w]
    return torch.einsum("...ij,...j->...i", torch.stack(rows, -1).unflatten(-1, (4, 4)), right)
