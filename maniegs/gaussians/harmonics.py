"""Real spherical harmonics to degree 3, in the order and signs of 3D Gaussian splatting."""

from functools import cache
from math import isqrt, pi, sqrt

import torch
from torch import Tensor

MAX_DEGREE = 3
_CONSTANT = sqrt(1 / (4 * pi))


def basis(directions: Tensor, degree: int) -> Tensor:
    """The (degree + 1)² harmonics [..., K] at unit directions [..., 3]."""
    x, y, z = directions.unbind(-1)
    terms = [torch.full_like(x, _CONSTANT)]
    if degree >= 1:
        terms += [sqrt(3 / (4 * pi)) * term for term in (-y, z, -x)]
    if degree >= 2:
        xx, yy, zz = x * x, y * y, z * z
        terms += [
            sqrt(15 / (4 * pi)) * x * y,
            -sqrt(15 / (4 * pi)) * y * z,
            sqrt(5 / (16 * pi)) * (2 * zz - xx - yy),
            -sqrt(15 / (4 * pi)) * x * z,
            sqrt(15 / (16 * pi)) * (xx - yy),
        ]
    if degree >= 3:
        terms += [
            -sqrt(35 / (32 * pi)) * y * (3 * xx - yy),
            sqrt(105 / (4 * pi)) * x * y * z,
            -sqrt(21 / (32 * pi)) * y * (4 * zz - xx - yy),
            sqrt(7 / (16 * pi)) * z * (2 * zz - 3 * xx - 3 * yy),
            -sqrt(21 / (32 * pi)) * x * (4 * zz - xx - yy),
            sqrt(105 / (16 * pi)) * z * (xx - yy),
            -sqrt(35 / (32 * pi)) * x * (xx - 3 * yy),
        ]
    return torch.stack(terms, -1)


def degree_of(sh: Tensor) -> int:
    return isqrt(sh.shape[-2]) - 1


def colours(sh: Tensor, directions: Tensor) -> Tensor:
    """RGB [..., 3] of coefficients [..., K, 3], seen along unit directions [..., 3]."""
    return ((basis(directions, degree_of(sh))[..., None] * sh).sum(-2) + 0.5).clamp(min=0)


def from_rgb(rgb: Tensor) -> Tensor:
    """Coefficients [..., 1, 3] of colours that look the same from every side."""
    return ((rgb - 0.5) / _CONSTANT)[..., None, :]


def to_rgb(sh: Tensor) -> Tensor:
    """The colours [..., 3] of coefficients [..., K, 3], averaged over all directions."""
    return 0.5 + _CONSTANT * sh[..., 0, :]


def rotate(sh: Tensor, rotation: Tensor) -> Tensor:
    """Coefficients [..., N, K, 3] of the colour functions turned by `rotation` [..., 3, 3]."""
    degree = degree_of(sh)
    if degree == 0:
        return sh
    # Rotation keeps a function within its band, so refitting the turned samples is exact.
    directions, fit = (tensor.to(rotation) for tensor in sampled_fit(degree))
    wigner = fit @ basis(directions @ rotation, degree)
    return torch.einsum("...jk,...nkc->...njc", wigner, sh)


@cache
@torch.inference_mode(False)
def sampled_fit(degree: int) -> tuple[Tensor, Tensor]:
    """Well-spread directions, and the matrix that takes values there to coefficients."""
    index = torch.arange(32, dtype=torch.float64)
    z = 1 - (2 * index + 1) / len(index)
    ring, azimuth = (1 - z * z).sqrt(), index * pi * (3 - sqrt(5))
    directions = torch.stack([ring * azimuth.cos(), ring * azimuth.sin(), z], -1)
    return directions, torch.linalg.pinv(basis(directions, degree))
