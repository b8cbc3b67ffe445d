"""One picture of a prediction: what was seen, its Gaussians, their motion and what came of it."""

from math import radians

import numpy as np
import roma
import torch
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from maniegs.base.arrays import Array
from maniegs.data.observation import Observation
from maniegs.gaussians.record import Gaussians
from maniegs.geometry.camera import Camera
from maniegs.geometry.depth import project
from maniegs.geometry.rigid import Pose
from maniegs.perception.perception import Perception
from maniegs.rendering.render import render

_ORBITS_DEG = (-30, 30)
_BACKDROP = np.array([0.2, 0.22, 0.27])
_FAINT = 0.15  # how much is left of the pixels that no Gaussian models
_ARROWS = 60
_STILL = 0.01  # metres: a Gaussian that moves less gets no arrow
_SMALLEST_SCALE = 0.05  # metres, so that a still scene does not look restless
_MARGIN = 0.1  # around the Gaussians, as a share of their extent


def draw_prediction(
    title: str,
    now: Observation,
    then: Observation,
    seen: Gaussians,
    predicted: Gaussians,
    perception: Perception,
) -> Figure:
    """From the first input camera. The Gaussians are in the base's frame."""
    before, after = perception.first_view(now), perception.first_view(then)
    camera, next_camera = before.camera.to(torch.float32), after.camera.to(torch.float32)
    figure = Figure(figsize=(10, 7), layout="constrained")
    figure.suptitle(title, parse_math=False, wrap=True)
    (photo, *orbits), (motion, prediction, truth) = figure.subplots(2, 3)

    _show(photo, "seen", before.rgb)
    for axes, degrees in zip(orbits, _ORBITS_DEG, strict=True):
        viewpoint = _orbited(camera, seen, degrees)
        side = "left" if degrees < 0 else "right"
        _show(axes, f"its Gaussians, from {abs(degrees)}° {side}", _rendered(seen, viewpoint))
        _frame(axes, _pixels(seen, viewpoint))

    _draw_motion(motion, seen, predicted, camera)
    _show(prediction, "predicted next view", _rendered(predicted, next_camera))
    modelled = perception.modelled(after.parts)
    weights = np.where(modelled, 1, _FAINT)[..., None]
    _show(truth, "true next view", weights * after.rgb / 255 + (1 - weights) * _BACKDROP)
    shown = [_pixels(seen, camera), _pixels(predicted, next_camera), np.argwhere(modelled.T)]
    for axes in (motion, prediction, truth):
        _frame(axes, np.concatenate(shown))
    return figure


def _draw_motion(axes: Axes, seen: Gaussians, predicted: Gaussians, camera: Camera) -> None:
    starts, ends = _pixels(seen, camera), _pixels(predicted, camera)
    metres = (predicted.means - seen.means).norm(dim=-1).numpy()
    _show(axes, "each Gaussian's motion", _rendered(seen[:0], camera))
    largest = max(_SMALLEST_SCALE, metres.max())
    x, y = starts.T
    dots = axes.scatter(x, y, 7, 100 * metres, cmap="cool", vmin=0, vmax=100 * largest, lw=0)
    axes.figure.colorbar(dots, axes.inset_axes((-0.07, 0, 0.04, 1)), label="cm", location="left")
    moving = np.flatnonzero(metres > _STILL)[:_ARROWS]  # clouds are in random order
    axes.quiver(
        *starts[moving].T,
        *(ends - starts)[moving].T,
        angles="xy",
        scale_units="xy",
        scale=1,
        width=0.003,
        color="white",
        alpha=0.6,
    )


def _orbited(camera: Camera, around: Gaussians, degrees: float) -> Camera:
    """Taken round the Gaussians, to its right if positive, and widened so that none leaves it."""
    rotation = roma.rotvec_to_rotmat(torch.tensor([0, 0, radians(degrees)]))
    middle = around.means.mean(0)
    moved = camera.transformed(Pose(rotation, middle - rotation @ middle))
    border = camera.width // 4
    intrinsics = camera.intrinsics + torch.tensor([[0, 0, border], [0, 0, border], [0, 0, 0]])
    return Camera(
        intrinsics, moved.camera_to_world, camera.height + 2 * border, camera.width + 2 * border
    )


def _rendered(gaussians: Gaussians, camera: Camera) -> Array:
    image = render(gaussians, camera)
    return (image.rgb.numpy() + (1 - image.alpha.numpy()[..., None]) * _BACKDROP).clip(0, 1)


def _pixels(gaussians: Gaussians, camera: Camera) -> Array:
    intrinsics, pose = camera.intrinsics.numpy(), camera.camera_to_world.numpy()
    return project(gaussians.means.numpy(), intrinsics, pose)


def _show(axes: Axes, title: str, image: Array) -> None:
    axes.imshow(image, interpolation="nearest")
    axes.autoscale(False)
    axes.set(title=title, xticks=[], yticks=[], facecolor=_BACKDROP)


def _frame(axes: Axes, pixels: Array) -> None:
    """Zoom to a square around those of the `pixels` [N, 2] that the image holds."""
    size = np.array(axes.images[0].get_size()[::-1])
    inside = pixels[((pixels >= 0) & (pixels < size)).all(1)]
    low, high = (inside.min(0), inside.max(0)) if len(inside) > 1 else (0 * size, size)
    (x, y), radius = (low + high) / 2, (0.5 + _MARGIN) * (high - low).max() + 1
    axes.set(xlim=(x - radius, x + radius), ylim=(y + radius, y - radius))
