"""gl(3) in nine coordinates.

The basis is orthonormal under the Frobenius product and splits into the three parts that rotations
keep apart: the identity (1), so(3) (3) and the traceless symmetric matrices (5).

A tensor of matrix channels has the shape [9, ..., C]. With the coordinate first, mixing channels is
one batched product and every contraction runs over long contiguous rows.
"""

from functools import cache
from math import sqrt
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

PART_OF_COORDINATE = (0, 1, 1, 1, 2, 2, 2, 2, 2)


def hat(vectors: Tensor) -> Tensor:
    """The matrices [..., 3, 3] for which `hat(v) @ w` is the cross product of v and w."""
    x, y, z = vectors.unbind(-1)
    zero = torch.zeros_like(x)
    return torch.stack([zero, -z, y, z, zero, -x, -y, x, zero], -1).unflatten(-1, (3, 3))


def to_coordinates(matrices: Tensor) -> Tensor:
    """[..., 3, 3] -> [9, ...]"""
    return torch.tensordot(_tables_for(matrices).basis, matrices, dims=([1, 2], [-2, -1]))


def to_matrices(channels: Tensor) -> Tensor:
    """[9, ...] -> [..., 3, 3]"""
    return torch.tensordot(channels, _tables_for(channels).basis, dims=([0], [0]))


def from_vectors(vectors: Tensor) -> Tensor:
    """The hat map, in coordinates: [..., 3] -> [9, ...]."""
    return pad(sqrt(2) * vectors.movedim(-1, 0), (0, 0) * (vectors.ndim - 1) + (1, 5))


def to_vectors(channels: Tensor) -> Tensor:
    """The inverse hat of the skew part (eq. 11): [9, ...] -> [..., 3]."""
    return channels[1:4].movedim(0, -1) / sqrt(2)


def lowered(channels: Tensor) -> Tensor:
    """The channels whose plain dot product with Y is `killing_form(channels, Y)`."""
    return channels * _tables_for(channels).form.view(9, *[1] * (channels.ndim - 1))


def killing_form(left: Tensor, right: Tensor) -> Tensor:
    """B(X, Y) = 6 tr(XY) - tr X tr Y. It is indefinite, so it must never be a divisor."""
    return torch.tensordot(_tables_for(left).form, left * right, dims=1)


def bracket(left: Tensor, right: Tensor) -> Tensor:
    """XY - YX. On hats it is the cross product."""
    products = left[1:, None] * right[None, 1:]  # the identity commutes with everything
    return torch.tensordot(_tables_for(left).structure[:, 1:, 1:], products, dims=2)


def bracket_with_axis(axis: Tensor, channels: Tensor) -> Tensor:
    """`bracket(hat(axis), X)` for one axis [B, 3] a sample, as one product on [9, B, ...]."""
    adjoint = torch.einsum("kij,ib->bkj", _tables_for(axis).structure, from_vectors(axis))
    return (adjoint @ channels.flatten(2).transpose(0, 1)).transpose(0, 1).reshape(channels.shape)


class _Tables(NamedTuple):
    basis: Tensor  # [9, 3, 3]
    form: Tensor  # [9], the diagonal of B
    structure: Tensor  # [9, 9, 9]: coordinate k of the bracket of basis matrices i and j


def _tables_for(tensor: Tensor) -> _Tables:
    return _tables(tensor.dtype, tensor.device)


@cache
@torch.inference_mode(False)
def _tables(dtype: torch.dtype, device: torch.device) -> _Tables:
    identity = torch.eye(3, dtype=torch.float64)
    skew = hat(identity)
    diagonals = identity.new_tensor([[1, -1, 0], [-1, -1, 2]]).diag_embed()
    basis = torch.cat([identity[None], skew, skew.abs(), diagonals])
    basis /= torch.linalg.matrix_norm(basis, keepdim=True)
    form = 6 * torch.einsum("iab,iba->i", basis, basis) - torch.einsum("iaa->i", basis) ** 2
    products = torch.einsum("kac,iab,jbc->kij", basis, basis, basis)
    return _Tables(*(table.to(device, dtype) for table in (basis, form, products - products.mT)))
