"""The renderer's one entry point."""

from dataclasses import dataclass
from math import prod

import torch
from torch import Tensor
from torch.nn.functional import normalize

from maniegs.errors import InputError, unknown_name
from maniegs.gaussians import harmonics
from maniegs.gaussians.record import Gaussians
from maniegs.geometry.camera import Camera
from maniegs.rendering import cpu_backend, torch_backend
from maniegs.rendering.conventions import MIN_ALPHA
from maniegs.rendering.projection import project

_BACKENDS = {"cpu": cpu_backend.composite, "torch": torch_backend.composite}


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

    The batch axes of `gaussians` and `camera` broadcast. `backend` is "cpu" (compiled), "torch"
    (any device), or "auto", which takes the compiled one for tensors on the CPU.
    """
    means = gaussians.means
    if backend == "auto":
        backend = "cpu" if means.is_cpu else "torch"
    if backend not in _BACKENDS:
        raise unknown_name("renderer back end", backend, ["auto", *_BACKENDS])
    if backend == "cpu" and not means.is_cpu:
        raise InputError(f"the 'cpu' back end cannot draw Gaussians on {means.device}; use 'torch'")

    own_axes = means.ndim - 2
    batch = torch.broadcast_shapes(
        means.shape[:own_axes], camera.intrinsics.shape[:-2], camera.camera_to_world.shape[:-2]
    )

    def flat(tensor: Tensor, batch_axes: int) -> Tensor:
        tail = tensor.shape[batch_axes:]
        return tensor.to(means).expand(*batch, *tail).reshape(prod(batch), *tail)

    scenes = gaussians.map(lambda tensor: flat(tensor, own_axes))
    cameras = camera.map(lambda matrix: flat(matrix, -2))
    directions = normalize(scenes.means - cameras.camera_to_world[:, None, :3, 3], dim=-1)
    values = [
        harmonics.colours(scenes.sh, directions),
        scenes.means[..., :0] if features is None else flat(features, -2),
        torch.ones_like(scenes.opacities)[..., None],
    ]
    blended = _BACKENDS[backend](project(scenes, cameras, torch.cat(values, -1)))
    blended = blended.reshape(*batch, *blended.shape[1:])
    rgb, extra, alpha, depth = blended.split([3, values[1].shape[-1], 1, 1], -1)
    return Image(rgb, (depth / alpha.clamp(min=MIN_ALPHA / 2))[..., 0], alpha[..., 0], extra)
