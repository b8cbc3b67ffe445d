"""SH degree 3 as 5x5 matrices (theorem 2), which act on the traceless symmetric part of gl(3).

A rotation turns that part's five coordinates by an orthogonal matrix D, and these by F -> D F Dᵀ.
"""

from functools import cache

import torch
from torch import Tensor
from torch.nn.functional import pad

from maniegs.equivariant.algebra import to_matrices
from maniegs.gaussians import harmonics

_SYMMETRIC = slice(4, 9)


def lift_degree3(coefficients: Tensor) -> Tensor:
    """[..., 7] -> [..., 5, 5]. It keeps norms."""
    return torch.tensordot(coefficients, _operators(coefficients.dtype, coefficients.device), 1)


def applied(carriers: Tensor, channels: Tensor) -> Tensor:
    """Channels [9, ...] that carry degree 3 into gl(3), from 5x5 matrices and channels [9, ...]."""
    turned = (carriers * channels[_SYMMETRIC].movedim(0, -1)[..., None, :]).sum(-1)
    return pad(turned, (4, 0)).movedim(-1, 0)


def degree3_between(left: Tensor, right: Tensor) -> Tensor:
    """The coefficients [..., 7] of degree 3 in the outer product of two channels [9, ...]."""
    operators = _operators(left.dtype, left.device)
    return torch.einsum("i...,j...,mij->...m", left[_SYMMETRIC], right[_SYMMETRIC], operators)


@cache
@torch.inference_mode(False)
def _operators(dtype: torch.dtype, device: torch.device) -> Tensor:
    """[7, 5, 5]: det(d, A d, B d) is a cubic in the direction d that turns with A and B."""
    directions, fit = harmonics.sampled_fit(3)
    images = directions @ to_matrices(torch.eye(9, dtype=torch.float64))[_SYMMETRIC]
    cubics = (torch.linalg.cross(images[:, None], images[None]) * directions).sum(-1)
    operators = (cubics @ fit[9:].T).movedim(-1, 0)
    return (operators / torch.linalg.matrix_norm(operators, keepdim=True)).to(device, dtype)
