"""The `torch` back end, for any device. It composites the splat-pixel pairs that matter."""

import torch
from torch import Tensor
from torch.nn.functional import pad

from maniegs.gaussians.record import Gaussians
from maniegs.geometry.camera import Camera
from maniegs.rendering.conventions import MAX_ALPHA, MIN_ALPHA, MIN_TRANSMITTANCE
from maniegs.rendering.projection import project


def draw(gaussians: Gaussians, camera: Camera, values: Tensor) -> Tensor:
    splats = project(gaussians, camera, values)
    images, height, width = splats.size
    with torch.no_grad():
        splat, x, y = _pairs_in_boxes(splats.boxes)
        strong = _alphas(splats.shapes[splat], x, y) >= MIN_ALPHA
        splat, x, y = splat[strong], x[strong], y[strong]
        # A stable sort keeps each pixel's splats in their order of depth.
        pixel, order = ((splats.boxes[splat, 0] * height + y) * width + x).sort(stable=True)
        splat, x, y = splat[order], x[order], y[order]

    alphas = _alphas(splats.shapes.index_select(0, splat), x, y)
    after = _running_products(1 - alphas, pixel)
    weights = alphas * after / (1 - alphas) * (after > MIN_TRANSMITTANCE)
    blended = splats.values.new_zeros(images * height * width, splats.values.shape[1])
    blended = blended.index_add(0, pixel, weights[:, None] * splats.values.index_select(0, splat))
    return blended.unflatten(0, splats.size)


def _pairs_in_boxes(boxes: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    _, left, right, top, bottom = boxes.unbind(1)
    widths = right - left
    areas = widths * (bottom - top)
    splat = torch.repeat_interleave(areas)
    within = torch.arange(len(splat), device=boxes.device) - (areas.cumsum(0) - areas)[splat]
    return splat, left[splat] + within % widths[splat], top[splat] + within // widths[splat]


def _alphas(shapes: Tensor, x: Tensor, y: Tensor) -> Tensor:
    centre_x, centre_y, xx, xy, yy, opacity = shapes.unbind(1)
    dx, dy = x - centre_x, y - centre_y
    falloff = torch.exp(-0.5 * (xx * dx * dx + yy * dy * dy) - xy * dx * dy)
    return (opacity * falloff).clamp(max=MAX_ALPHA)


def _running_products(factors: Tensor, run: Tensor) -> Tensor:
    """A cumulative product that restarts wherever the sorted `run` changes.

    It doubles its span each pass. One long cumulative sum of logarithms would need float64.
    """
    span = 1
    while (same := run[span:] == run[:-span]).any():
        factors = factors * pad(torch.where(same, factors[:-span], 1), (span, 0), value=1)
        span *= 2
    return factors
