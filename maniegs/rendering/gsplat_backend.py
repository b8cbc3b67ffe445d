"""The CUDA back end: gsplat's rasteriser."""

import sys
import warnings
from contextlib import redirect_stdout
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from textwrap import shorten

import torch
from torch import Tensor
from torch.nn.functional import pad

from maniegs.gaussians.record import Gaussians
from maniegs.geometry.camera import Camera
from maniegs.rendering.conventions import BLUR, NEAR_PLANE


def draw(gaussians: Gaussians, camera: Camera, values: Tensor) -> Tensor:
    import gsplat

    channels = values.shape[-1] + 1  # with the depth
    intrinsics = camera.intrinsics.clone()
    intrinsics[:, :2, 2] += 0.5  # gsplat's pixel centres lie between integers
    blended, _, _ = gsplat.rasterization(
        means=gaussians.means,
        quats=gaussians.quats,
        scales=gaussians.scales,
        opacities=gaussians.opacities,
        colors=pad(values, (0, _compiled_channels(channels) - channels)),
        viewmats=torch.linalg.inv_ex(camera.camera_to_world).inverse[:, None],
        Ks=intrinsics[:, None],
        width=camera.width,
        height=camera.height,
        near_plane=NEAR_PLANE,
        eps2d=BLUR,
        packed=False,
        render_mode="RGB+D",
    )
    return torch.cat([blended[:, 0, ..., : channels - 1], blended[:, 0, ..., -1:]], -1)


def obstacle(means: Tensor) -> str | None:
    """Why it cannot draw Gaussians with these means, if it cannot."""
    if find_spec("gsplat") is None:
        return "is not installed (pip install 'gsplat>=1.5.3')"
    if not means.is_cuda or means.dtype != torch.float32:
        return f"draws float32 on CUDA, not {means.dtype} on {means.device}"
    return _build_kernels()


def _compiled_channels(channels: int) -> int:
    """gsplat 1.6 draws 32 channels at a time, and has kernels for only some counts up to that."""
    return channels if channels <= 6 else channels + -channels % 8


@cache
def _build_kernels() -> str | None:
    """The first import builds them. Returns why it could not, if so."""
    try:
        with redirect_stdout(sys.stderr):
            kernels = import_module("gsplat.cuda._backend")._C
    except Exception as fault:  # a build fails in many ways: no ninja, a wrong gcc, a full disk
        warnings.warn(f"gsplat cannot build its kernels, and is not used: {fault}", stacklevel=1)
        cause = str(fault).partition("\n")[0]
        return f"cannot build its kernels ({shorten(cause, 200)})"
    return None if kernels else "found no CUDA compiler to build its kernels"
