"""Gaussians as matrices that all rotate by M -> R M Rᵀ (eq. 4-7, appendix A)."""

from functools import cache

import torch
from torch import Tensor

from maniegs.equivariant.algebra import from_vectors, hat, to_coordinates, to_matrices
from maniegs.gaussians import harmonics
from maniegs.gaussians.record import Gaussians

LIFTED_CHANNELS = 5
LIFTED_SCALARS = 4


def lift(gaussians: Gaussians) -> tuple[Tensor, Tensor]:
    """Lift Gaussians into gl(3).

    Returns matrices [..., N, 5, 3, 3] (position about the centroid, log-covariance, red, green,
    blue) and invariant scalars [..., N, 4] (opacity, then the three degree-0 coefficients).
    SH degree 3 does not fit into gl(3) and is left out.
    """
    channels, scalars = lift_channels(gaussians, gaussians.means.mean(-2, keepdim=True))
    return to_matrices(channels), scalars


def lift_channels(gaussians: Gaussians, centres: Tensor) -> tuple[Tensor, Tensor]:
    """`lift` as channels [9, ..., N, 5], with positions taken from `centres` [..., N or 1, 3]."""
    axes = gaussians.axes()
    # From the axes and scales, since an eigendecomposition has no gradient at a round Gaussian.
    log_variances = 2 * gaussians.scales.clamp(min=torch.finfo(axes.dtype).tiny).log()
    # With the Gaussians last, each operation runs over long rows. Many 3x3 products are slow.
    rows = axes.movedim((-2, -1), (0, 1)).contiguous()
    scaled = rows * log_variances.movedim(-1, 0).contiguous()
    log_covariances = (scaled[:, None] * rows).sum(2).movedim((0, 1), (-2, -1))
    sh = gaussians.sh[..., :9, :]
    lifting, _ = _colour_maps(sh.dtype, sh.device)
    colours = torch.tensordot(lifting[:, : sh.shape[-2]], sh, dims=([1], [-2]))
    channels = [
        from_vectors(gaussians.means - centres),
        to_coordinates(log_covariances),
        *colours.unbind(-1),
    ]
    scalars = torch.cat([gaussians.opacities[..., None], sh[..., 0, :]], -1)
    return torch.stack(channels).movedim(0, -1), scalars


def channels_to_sh(colours: Tensor, degree: int) -> Tensor:
    """The inverse of the colour lift: [9, ..., 3] -> coefficients [..., (degree + 1)², 3]."""
    _, inverse = _colour_maps(colours.dtype, colours.device)
    return torch.tensordot(inverse[: (degree + 1) ** 2], colours, dims=1).movedim(0, -2)


@cache
@torch.inference_mode(False)
def _colour_maps(dtype: torch.dtype, device: torch.device) -> tuple[Tensor, Tensor]:
    """[9, 9] and its inverse. Degree 0: f -> f I; 1: u·d -> hat(u); 2: dᵀ S d -> S."""
    axes = torch.eye(3, dtype=torch.float64)
    on_axes = harmonics.basis(axes, 2).T
    # Degree 2 is a quadratic form q, so S_ij = (q(e_i + e_j) - q(e_i) - q(e_j)) / 2.
    on_sums = harmonics.basis(axes[:, None] + axes, 2).movedim(-1, 0)
    quadratic = (on_sums - on_axes[:, :, None] - on_axes[:, None, :]) / 2
    lifting = to_coordinates(torch.cat([axes[None], hat(on_axes[1:4]), quadratic[4:]]))
    return lifting.to(device, dtype), lifting.inverse().to(device, dtype)
