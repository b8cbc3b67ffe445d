"""The renderer's one entry point."""

from dataclasses import dataclass, replace
from math import prod

import torch
from torch import Tensor
from torch.nn.functional import normalize

from maniegs.base.errors import InputError, unknown_name
from maniegs.gaussians import harmonics
from maniegs.gaussians.record import Gaussians
from maniegs.geometry.camera import Camera
from maniegs.rendering import gsplat_backend, torch_backend
from maniegs.rendering.compiled import backend as cpu_backend
from maniegs.rendering.conventions import MIN_ALPHA

# Each blends the values [B, N, C] of Gaussians [B, N], and then their depth, into [B, H, W, C + 1].
_BACKENDS = {"cpu": cpu_backend.draw, "gsplat": gsplat_backend.draw, "torch": torch_backend.draw}


@dataclass(frozen=True, eq=False)
class Image:
    rgb: Tensor  # [..., H, W, 3], over black
    depth: Tensor  # [..., H, W], the mean along +z of what the pixel shows; 0 where it is empty
    alpha: Tensor  # [..., H, W]
    features: Tensor  # [..., H, W, F], blended like the colours


def render(
    gaussians: Gaussians, camera: Camera, backend: str = "auto", *, features: Tensor | None = None
) -> Image:
    """Draw Gaussians, and their `features` [..., N, F] if given, differentiably.

    The batch axes of `gaussians` and `camera` broadcast. `backend` is "cpu" (compiled), "gsplat"
    (CUDA), "torch" (any device), or "auto", which takes the first of these that can serve.
    Gaussians that are not `usable` are left out.
    """
    means = gaussians.means
    draw = _BACKENDS[_choose(backend, means)]
    own_axes = means.ndim - 2
    batch = torch.broadcast_shapes(
        means.shape[:own_axes], camera.intrinsics.shape[:-2], camera.camera_to_world.shape[:-2]
    )

    def flat(tensor: Tensor, batch_axes: int) -> Tensor:
        tail = tensor.shape[batch_axes:]
        return tensor.to(means).expand(*batch, *tail).reshape(prod(batch), *tail)

    scenes = gaussians.map(lambda tensor: flat(tensor, own_axes))
    scenes = replace(scenes, opacities=torch.where(scenes.usable(), scenes.opacities, 0))
    cameras = camera.map(lambda matrix: flat(matrix, -2))
    values = [
        _colours(scenes, cameras),
        scenes.means[..., :0] if features is None else flat(features, -2),
        torch.ones_like(scenes.opacities)[..., None],
    ]
    blended = draw(scenes, cameras, torch.cat(values, -1))
    blended = blended.reshape(*batch, *blended.shape[1:])
    rgb, extra, alpha, depth = blended.split([3, values[1].shape[-1], 1, 1], -1)
    return Image(rgb, (depth / alpha.clamp(min=MIN_ALPHA / 2))[..., 0], alpha[..., 0], extra)


def _choose(backend: str, means: Tensor) -> str:
    if backend == "auto":
        return next(name for name in _BACKENDS if not _obstacle(name, means))
    if backend not in _BACKENDS:
        raise unknown_name("renderer back end", backend, ["auto", *_BACKENDS])
    if obstacle := _obstacle(backend, means):
        raise InputError(f"the '{backend}' back end {obstacle}; use 'torch'")
    return backend


def _obstacle(backend: str, means: Tensor) -> str | None:
    if backend == "cpu" and not means.is_cpu:
        return f"cannot draw Gaussians on {means.device}"
    return gsplat_backend.obstacle(means) if backend == "gsplat" else None


def _colours(scenes: Gaussians, cameras: Camera) -> Tensor:
    if harmonics.degree_of(scenes.sh) == 0:
        return harmonics.to_rgb(scenes.sh).clamp(min=0)
    directions = normalize(scenes.means - cameras.camera_to_world[:, None, :3, 3], dim=-1)
    return harmonics.colours(scenes.sh, directions)
