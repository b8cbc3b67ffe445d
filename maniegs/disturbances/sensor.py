"""A stereo camera's noise, a wrong calibration, and larger images."""

import numpy as np
from scipy.ndimage import gaussian_filter, minimum_filter
from scipy.spatial.transform import Rotation

from maniegs.base.arrays import Array
from maniegs.data.observation import View
from maniegs.geometry.camera import Camera
from maniegs.geometry.depth import has_reading

# The spread at one metre: a twelfth of a pixel of disparity, at 650 pixels and a 5 cm baseline.
_SPREAD = 0.0025
_RIPPLE = 0.008  # radians over which the error is alike
_EDGE = 0.03  # metres of depth between neighbouring pixels
_FLYING, _SHADOWED = 0.15, 0.35  # the chances for a pixel just behind an edge
_HOLES, _SPECKS = 0.02, 0.001  # shares of the image


def with_stereo_noise(view: View, strength: float, rng: np.random.Generator) -> View:
    """1 is modelled on a RealSense D435: ripples that grow with the square of the distance,
    flying pixels and shadows at edges, holes, specks, and whole millimetres."""
    depth = np.where(has_reading(view["depth"]), view["depth"], np.inf)

    def field(radians: float) -> Array:
        pixels = radians * np.diagonal(view["intrinsics"])[1::-1] / 2
        smooth = gaussian_filter(rng.standard_normal(depth.shape), pixels)
        return smooth / max(smooth.std(), 1e-9)

    with np.errstate(invalid="ignore"):
        nearest, luck = minimum_filter(depth, 3), rng.random(depth.shape) / max(strength, 1e-9)
        behind_edge = depth - nearest > _EDGE
        between = nearest + rng.random(depth.shape) * (depth - nearest)
        noisy = np.where(behind_edge & (luck < _FLYING), between, depth)
        noisy = noisy + strength * _SPREAD * depth**2 * field(_RIPPLE)
        noisy = np.where(luck < _SPECKS, depth * rng.uniform(0.7, 1, depth.shape), noisy)
    holes = field(2 * _RIPPLE)
    lost = holes < np.quantile(holes, min(1, strength * _HOLES))
    lost |= behind_edge & (luck >= _FLYING) & (luck < _FLYING + _SHADOWED)
    return view | {"depth": np.where(np.isfinite(noisy) & ~lost, noisy.round(3), 0).astype("f4")}


def miscalibrated(view: View, shift: Array, turn_deg: Array) -> View:
    """The same image, believed to come from a pose that is moved in the world by `shift`, and
    turned by the rotation vector `turn_deg` about the camera's own axes."""
    pose = np.array(view["camera_to_world"], dtype=np.float64)
    pose[:3, :3] = pose[:3, :3] @ Rotation.from_rotvec(turn_deg, degrees=True).as_matrix()
    pose[:3, 3] += shift
    return view | {"camera_to_world": pose}


def enlarged(view: View, height: int, width: int) -> View:
    """The same field of view in more pixels, each a copy of the nearest."""
    rows, columns = view["depth"].shape
    nearest = np.ix_(
        ((np.arange(height) + 0.5) * rows / height).astype(int),
        ((np.arange(width) + 0.5) * columns / width).astype(int),
    )
    camera = Camera(np.array(view["intrinsics"]), np.eye(4), rows, columns).resized(height, width)
    return view | {
        "rgb": view["rgb"][nearest],
        "depth": view["depth"][nearest],
        "intrinsics": camera.intrinsics.numpy(),
    }
