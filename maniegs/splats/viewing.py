"""Cameras that find their own way to a set of splats, and the pictures that they take."""

from dataclasses import replace
from math import radians, sin, tan
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError, unknown_name
from maniegs.base.files import written_whole
from maniegs.evaluation.video import write_video
from maniegs.gaussians.ply import near_origin, read_ply
from maniegs.gaussians.record import Gaussians
from maniegs.geometry.camera import Camera
from maniegs.geometry.poses import rigid_matrix
from maniegs.rendering.render import render

_UPS = dict(zip(["x", "y", "z", "-x", "-y", "-z"], [*np.eye(3), *-np.eye(3)], strict=True))
_HALF_VIEW = radians(20)
_MOST = 0.8  # the share of splats that sets the framing: trained scenes have far-flung strays
_MARGIN = 1.45


def orbit(
    splats: Gaussians, up: str, side: int, count: int, azimuth: float = 35, elevation: float = 25
) -> list[Camera]:
    """So many cameras around the bulk of the splats. Angles are degrees."""
    centre, extents, radius = _bulk(splats)
    if up == "auto":  # scenes lie flat: in COLMAP's frame with y down, or else with z up
        up = "-y" if extents[1] < 0.7 * extents[2] else "z"
    if up not in _UPS:
        raise unknown_name("axis", up, ["auto", *_UPS])
    upward, east = _UPS[up], np.roll(np.abs(_UPS[up]), 1)
    focal, middle, rise = side / 2 / tan(_HALF_VIEW), (side - 1) / 2, radians(elevation)
    intrinsics = np.array([[focal, 0, middle], [0, focal, middle], [0, 0, 1]])
    cameras = []
    for angle in np.radians(azimuth + 360 * np.arange(count) / count):
        level = np.cos(angle) * east + np.sin(angle) * np.cross(upward, east)
        forward, right = -np.cos(rise) * level - np.sin(rise) * upward, np.cross(upward, level)
        axes = np.stack([right, np.cross(forward, right), forward], 1)
        pose = rigid_matrix(axes, centre - forward * radius / sin(_HALF_VIEW))
        cameras.append(Camera(intrinsics, pose, side, side).to(torch.float32))
    return cameras


def picture(splats: Gaussians, camera: Camera) -> Image.Image:
    """Over white."""
    image = render(splats, camera)
    rgb: Array = (image.rgb + 1 - image.alpha[..., None]).clamp(0, 1).numpy()
    return Image.fromarray((255 * rgb).round().astype(np.uint8))


def render_file(
    path: Path, out: Path, up: str, side: int, frames: int, azimuth: float, elevation: float
) -> None:
    """A picture, or for a GIF a turntable of so many frames."""
    if (kind := Image.registered_extensions().get(out.suffix.lower())) not in Image.SAVE:
        raise InputError(f"{out}: name a picture, such as view.png, or turntable.gif")
    splats = read_ply(path)
    splats = _of_unit_size(near_origin(splats[splats.usable()]))
    cameras = orbit(splats, up, side, frames if kind == "GIF" else 1, azimuth, elevation)
    pictures = [picture(splats, camera) for camera in cameras]
    if kind == "GIF":
        return write_video(out, pictures, pause=False)
    with written_whole(out) as partial:
        return pictures[0].save(partial, kind)


def _bulk(splats: Gaussians) -> tuple[Array, Array, float]:
    """Its centre, its extents along the axes, and the radius that a picture should show."""
    splats = splats[splats.usable()]
    if not len(splats):
        return np.zeros(3), np.ones(3), 1
    low, high = np.quantile(splats.means.numpy(), [0.1, 0.9], axis=0)
    centre, size = (low + high) / 2, 3 * splats.scales.amax(1).median().item()
    reach = np.quantile(np.linalg.norm(splats.means.numpy() - centre, axis=1), _MOST)
    return centre, high - low, max(_MARGIN * float(reach), size) or 1


def _of_unit_size(splats: Gaussians) -> Gaussians:
    """The renderer's near plane is fixed, and would cut a small object off."""
    radius = _bulk(splats)[2]
    return replace(splats, means=splats.means / radius, scales=splats.scales / radius)
