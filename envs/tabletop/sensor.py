"""What a structured-light camera makes of a true depth image."""

import numpy as np
from scipy.ndimage import gaussian_filter, minimum_filter

from maniegs.base.arrays import Array

_EDGE_METRES = 0.05  # metres of depth between neighbouring pixels
_SHADOW_CHANCE = 0.5  # the chance that a pixel just behind an edge gets no light
_DROPOUT_SHARE = 0.03  # the share of the image lost in patches, as to dark or shiny spots
_PATCH_PIXELS = 1.5


def sensed(depth: Array, strength: float, rng: np.random.Generator) -> Array:
    """`depth` in whole millimetres, with `strength` times a Kinect's noise, and holes.

    The spread along the ray is the fit of Nguyen, Izadi and Lovell (2012).
    """
    spread = strength * (0.0012 + 0.0019 * (depth - 0.4) ** 2)
    noisy = np.round(depth + spread * rng.standard_normal(depth.shape), 3)
    behind_edge = depth - minimum_filter(np.where(depth > 0, depth, np.inf), 3) > _EDGE_METRES
    shadows = behind_edge & (rng.random(depth.shape) < strength * _SHADOW_CHANCE)
    field = gaussian_filter(rng.standard_normal(depth.shape), _PATCH_PIXELS)
    patches = field < np.quantile(field, strength * _DROPOUT_SHARE)
    return np.where((depth > 0) & ~shadows & ~patches, noisy, 0).astype(np.float32)
