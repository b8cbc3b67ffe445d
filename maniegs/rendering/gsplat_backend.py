"""The CUDA back end: gsplat's rasteriser."""

import sys
from contextlib import redirect_stdout
from functools import cache
from importlib import import_module
from importlib.util import find_spec

import torch
from torch import Tensor

from maniegs.gaussians.record import Gaussians
from maniegs.geometry.camera import Camera
from maniegs.rendering.conventions import BLUR, NEAR_PLANE


def draw(gaussians: Gaussians, camera: Camera, values: Tensor) -> Tensor:
    import gsplat

    intrinsics = camera.intrinsics.clone()
    intrinsics[:, :2, 2] += 0.5  # gsplat's pixel centres lie between integers
    blended, _, _ = gsplat.rasterization(
        means=gaussians.means,
        quats=gaussians.quats,
        scales=gaussians.scales,
        opacities=gaussians.opacities,
        colors=values,
        viewmats=torch.linalg.inv_ex(camera.camera_to_world).inverse[:, None],
        Ks=intrinsics[:, None],
        width=camera.width,
        height=camera.height,
        near_plane=NEAR_PLANE,
        eps2d=BLUR,
        packed=False,
        render_mode="RGB+D",
    )
    return blended[:, 0]


def obstacle(means: Tensor) -> str | None:
    """Why it cannot draw Gaussians with these means, if it cannot."""
    if find_spec("gsplat") is None:
        return "is not installed (pip install 'gsplat>=1.5.3')"
    if not means.is_cuda or means.dtype != torch.float32:
        return f"draws float32 on CUDA, not {means.dtype} on {means.device}"
    return None if _kernels_are_built() else "found no CUDA compiler to build its kernels"


@cache
def _kernels_are_built() -> bool:
    """The first import builds them, if it can."""
    with redirect_stdout(sys.stderr):
        return import_module("gsplat.cuda._backend")._C is not None
