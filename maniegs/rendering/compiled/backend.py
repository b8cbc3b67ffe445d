"""The compiled kernels as differentiable functions of tensors."""

from typing import Any

import numba
import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from maniegs.base.arrays import Array
from maniegs.gaussians.record import Gaussians
from maniegs.geometry.camera import Camera
from maniegs.rendering import projection
from maniegs.rendering.compiled import compositing, projecting

Size = tuple[int, int, int]  # images, height, width


def draw(gaussians: Gaussians, camera: Camera, values: Tensor) -> Tensor:
    _share_threads()
    if camera.intrinsics.requires_grad or camera.camera_to_world.requires_grad:
        splats = projection.project(gaussians, camera, values)  # the kernel holds cameras fixed
        order = np.arange(len(splats.boxes))
        return _Blend.apply(splats.shapes, splats.values, splats.boxes, order, splats.size)

    size = len(gaussians), camera.height, camera.width
    parts = gaussians.means, gaussians.quats, gaussians.scales, gaussians.opacities
    shapes, depths, boxes = _Project.apply(*(part.flatten(0, 1) for part in parts), camera, size)
    values = torch.cat([values.flatten(0, 1), depths], 1)
    return _Blend.apply(shapes, values, boxes, _near_to_far(depths), size)


class _Project(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any,
        means: Tensor,
        quats: Tensor,
        scales: Tensor,
        opacities: Tensor,
        camera: Camera,
        size: Size,
    ) -> tuple[Tensor, ...]:
        context.view = [*_arrays(camera.intrinsics, camera.camera_to_world), size]
        arrays = projecting.project(*(_arrays(means, quats, scales, opacities) + context.view))
        shapes, depths, boxes = map(torch.from_numpy, arrays)
        context.save_for_backward(means, quats, scales, boxes)
        context.set_materialize_grads(False)
        return shapes, depths, boxes

    @staticmethod
    @once_differentiable
    def backward(
        context: Any, by_shapes: Tensor, by_depths: Tensor, _: None
    ) -> tuple[Tensor | None, ...]:
        arrays = [*_arrays(*context.saved_tensors), by_shapes.numpy(), by_depths.numpy()]
        gradients = projecting.project_backward(*(arrays + context.view))
        return *map(torch.from_numpy, gradients), by_shapes[:, 5], None, None


class _Blend(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, shapes: Tensor, values: Tensor, boxes: Tensor, order: Array, size: Size
    ) -> Tensor:
        images, height, width = size
        context.bands = list(compositing.sort_into_bands(boxes.numpy(), order, images, height))
        blended = values.new_empty(images, values.shape[1], height, width)
        compositing.blend(*(_arrays(shapes, values, boxes, blended) + context.bands))
        context.save_for_backward(shapes, values, boxes, blended)
        return blended.movedim(1, -1)

    @staticmethod
    @once_differentiable
    def backward(context: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        arrays = [*_arrays(*context.saved_tensors), upstream.movedim(-1, 1).numpy()]
        gradients = compositing.blend_backward(*(arrays + context.bands))
        return *torch.from_numpy(gradients).tensor_split([6], 1), None, None, None


def _near_to_far(depths: Tensor) -> Array:
    """A stable order, several times as fast as a stable sort: positive floats sort as integers."""
    bits = depths.detach().float().view(torch.int32).numpy().ravel().astype(np.int64)
    return np.sort(bits << 32 | np.arange(len(bits))) & 0xFFFFFFFF


def _arrays(*tensors: Tensor) -> list[Array]:
    return [tensor.detach().contiguous().numpy() for tensor in tensors]


def _share_threads() -> None:
    """Use as many threads as torch does. Starting numba's pool resets the count that they share."""
    threads = torch.get_num_threads()
    numba.set_num_threads(min(threads, numba.config.NUMBA_NUM_THREADS))  # type: ignore[attr-defined]
    if torch.get_num_threads() != threads:
        torch.set_num_threads(threads)
