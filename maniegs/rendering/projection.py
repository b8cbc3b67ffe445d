"""From 3D Gaussians to the 2D splats that are composited, in torch."""

from dataclasses import dataclass

import torch
from torch import Tensor

from maniegs.gaussians.record import Gaussians
from maniegs.geometry.camera import Camera
from maniegs.rendering.conventions import BLUR, FRUSTUM_MARGIN, MIN_ALPHA, NEAR_PLANE


@dataclass(frozen=True, eq=False)
class Splats:
    """The visible splats of a batch of images, by image and then from near to far."""

    shapes: Tensor  # [M, 6]: centre x and y, inverse covariance xx, xy and yy, opacity
    values: Tensor  # [M, C], what is composited
    boxes: Tensor  # [M, 5] int64: image, then left, right, top, bottom, the ends exclusive
    size: tuple[int, int, int]  # images, height, width


def project(gaussians: Gaussians, camera: Camera, values: Tensor) -> Splats:
    """Project Gaussians [B, N] into cameras [B]. Their depth joins `values` as its last column."""
    to_world, origin = camera.camera_to_world[:, :3, :3], camera.camera_to_world[:, None, :3, 3]
    points = (gaussians.means - origin) @ to_world
    in_front = points[..., 2] > NEAR_PLANE
    depths = points[..., 2:].clamp(min=NEAR_PLANE)
    slopes = points[..., :2] / depths

    focal = camera.intrinsics.diagonal(dim1=1, dim2=2)[:, None, :2]
    principal = camera.intrinsics[:, None, :2, 2]
    extent = points.new_tensor([camera.width, camera.height])
    # The image's edges lie half a pixel beyond its outermost centres.
    low, high = (
        (share * extent - 0.5 - principal) / focal
        for share in (-FRUSTUM_MARGIN, 1 + FRUSTUM_MARGIN)
    )
    # Each row of `semi_axes` is one scaled axis of the Gaussian, in the camera's frame.
    scaled = gaussians.axes().mT * gaussians.scales[..., None]
    semi_axes = (scaled.flatten(1, 2) @ to_world).view_as(scaled)
    sheared = semi_axes[..., :2] - semi_axes[..., 2:] * slopes.clamp(low, high)[..., None, :]
    across, down = (sheared * (focal / depths)[..., None, :]).unbind(-1)
    xx, xy, yy = (across**2).sum(-1) + BLUR, (across * down).sum(-1), (down**2).sum(-1) + BLUR
    # Rounding can cancel the determinant of a long thin splat; the blur alone gives this much.
    determinant = (xx * yy - xy * xy).clamp(min=BLUR**2)
    centres = slopes * focal + principal
    conics = torch.stack([yy, -xy, xx], -1) / determinant[..., None]
    shapes = torch.cat([centres, conics, gaussians.opacities[..., None]], -1)

    with torch.no_grad():
        reach = 2 * (gaussians.opacities / MIN_ALPHA).log()  # d² at which alpha falls too low
        radii = (reach[..., None] * torch.stack([xx, yy], -1)).sqrt()
        first = (centres - radii).ceil().clamp(min=0)
        stop = ((centres + radii).floor() + 1).minimum(extent)
        visible = in_front & (first < stop).all(-1) & shapes.isfinite().all(-1)
        images, count = visible.shape
        order = depths[..., 0].float().argsort(dim=1, stable=True)
        order = (order + count * torch.arange(images, device=order.device)[:, None]).flatten()
        order = order[visible.flatten()[order]]
        bounds = torch.stack([first, stop], -1).flatten(2).flatten(0, 1)[order].long()
    return Splats(
        shapes=shapes.flatten(0, 1).index_select(0, order),
        values=torch.cat([values, depths], -1).flatten(0, 1).index_select(0, order),
        boxes=torch.cat([order[:, None] // max(count, 1), bounds], 1),
        size=(images, camera.height, camera.width),
    )
