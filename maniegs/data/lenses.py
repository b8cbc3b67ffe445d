"""From what a real camera took to a pinhole image whose colour is aligned to its depth."""

from dataclasses import dataclass, field

import numpy as np
from numpy.polynomial.polynomial import polyval
from scipy.ndimage import map_coordinates, maximum_filter, minimum_filter

from maniegs.base.arrays import Array
from maniegs.geometry.depth import has_reading, pixel_rays
from maniegs.geometry.poses import transform_points

COEFFICIENTS = {"opencv": (4, 5, 8), "fisheye": (4,)}  # how many each model may have

_SMOOTH = 1.1  # the ratio of depths around a pixel, up to which they are of one surface
_HIDDEN = 0.03  # of its depth, by which a point must lie behind another


@dataclass(frozen=True, eq=False)
class Lens:
    """OpenCV's models: k1, k2, p1, p2, k3, k4, k5, k6, or a fisheye's k1 to k4."""

    intrinsics: Array
    distortion: Array = field(default_factory=lambda: np.zeros(4))
    model: str = "opencv"
    size: tuple[int, int] | None = None  # the height and width that it was calibrated at, if known

    @property
    def is_pinhole(self) -> bool:
        return self.model == "opencv" and not self.distortion.any()

    def project(self, points: Array) -> Array:
        """The pixels [..., 2] of points [..., 3] in its frame; NaN where the model fails."""
        x, y = np.moveaxis(
            points[..., :2] / np.where(points[..., 2:] > 0, points[..., 2:], np.nan), -1, 0
        )
        radius = np.hypot(x, y)
        # Far outside the calibrated field, the polynomial turns back into the image.
        radii = np.linspace(0, 10, 1001)
        turns = np.append(np.diff(radii * self._stretch(radii)) <= 0, True)
        stretch = np.where(radius < radii[turns.argmax()], self._stretch(radius), np.nan)
        p1, p2 = self.distortion[2:4] if self.model == "opencv" else (0, 0)
        across = x * stretch + 2 * p1 * x * y + p2 * (radius**2 + 2 * x * x)
        down = y * stretch + 2 * p2 * x * y + p1 * (radius**2 + 2 * y * y)
        return np.stack([across, down], -1) @ self.intrinsics[:2, :2].T + self.intrinsics[:2, 2]

    def _stretch(self, radius: Array) -> Array:
        if self.model == "fisheye":
            angle = np.arctan(radius := np.maximum(radius, 1e-9))
            return angle / radius * polyval(angle**2, [1, *self.distortion])
        k1, k2, _, _, k3, *below = np.pad(self.distortion, (0, 8 - len(self.distortion)))
        return polyval(radius**2, [1, k1, k2, k3]) / polyval(radius**2, [1, *below])


def undistorted(depth: Array, lens: Lens) -> Array:
    """As a pinhole camera with the same intrinsics would have measured it."""
    if lens.is_pinhole:
        return depth
    pixels = lens.project(pixel_rays(lens.intrinsics, *depth.shape))
    depth = np.where(has_reading(depth), depth, 0)
    is_smooth = maximum_filter(depth, 3) < _SMOOTH * minimum_filter(depth, 3)
    blend = _sampled(is_smooth, pixels, 0)  # across an edge, it would make points in mid-air
    return np.where(blend, _sampled(depth, pixels, 1), _sampled(depth, pixels, 0))


def coloured(
    depth: Array, intrinsics: Array, rgb: Array, lens: Lens, depth_to_colour: Array
) -> tuple[Array, Array]:
    """The colour of each pixel of a pinhole `depth`, and that depth without the points that the
    colour camera does not see, as they would take the colour of something else."""
    known = has_reading(depth)
    guessed = np.where(known, depth, np.median(depth[known]) if known.any() else 1)
    points = pixel_rays(intrinsics, *depth.shape) * guessed[..., None]
    points = transform_points(depth_to_colour, points)
    pixels = lens.project(points)
    seen = known & _sampled(np.ones(rgb.shape[:2], bool), pixels, 0)
    if depth_to_colour[:3, 3].any() and seen.any():
        # In cells of a depth pixel's size, so that a near surface leaves none of them out.
        across = max(1, lens.intrinsics[0, 0] / intrinsics[0, 0])
        cells, distances = (
            tuple(np.rint(pixels[seen] / across).clip(0).astype(int).T),
            points[seen, 2],
        )
        nearest = np.full(np.max(cells, 1) + 1, np.inf)
        np.minimum.at(nearest, cells, distances)
        seen[seen] = distances < (1 + _HIDDEN) * nearest[cells]
    colours = np.stack([_sampled(channel, pixels, 0) for channel in np.moveaxis(rgb, -1, 0)], -1)
    return colours, np.where(seen, depth, 0)


def _sampled(image: Array, pixels: Array, order: int) -> Array:
    """0 outside the image."""
    places = np.nan_to_num(np.moveaxis(pixels[..., ::-1], -1, 0), nan=-2)
    return map_coordinates(image, places, order=order, mode="grid-constant")
