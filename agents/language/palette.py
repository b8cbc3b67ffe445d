"""The colours that a scene's objects have, and how far each is from a named one."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from maniegs.base.arrays import Array
from maniegs.gaussians.harmonics import to_rgb
from maniegs.perception.frame import Frame

_WHITE, _MOST_GAIN = 0.92, 2.0
_MOST_POINTS = 1500
_LEVEL = 0.7  # the cosine of a surface's tilt, at least
_SAME_COLOUR = 0.12  # in the RGB cube
_SAME_HUE = np.cos(np.radians(10))
_GREY_BIAS = 0.03  # gives black a hue, that of grey
_SMALLEST = 3e-5  # square metres, as Gaussians' scales measure them: about a fingertip's area

# Ottosson's Oklab, in which equal distances look equally large.
_TO_CONES = np.array(
    [[0.41222, 0.53633, 0.05145], [0.21190, 0.68070, 0.10740], [0.08830, 0.28172, 0.62998]]
)
_TO_OKLAB = np.array(
    [[0.21045, 0.79362, -0.00407], [1.97800, -2.42859, 0.45059], [0.02590, 0.78277, -0.80867]]
)
# Light and paint change a colour's lightness and chroma more than its hue.
_WEIGHTS = (0.5, 0.7, 1.0)
_HUE_DEGREES, _LEAST_CHROMA_SHARE = 25, 0.3
_GREY_CHROMA, _TINT_CHROMA = 0.035, 0.042  # of a name for a grey, and of a tinted grey thing


@dataclass(frozen=True, eq=False)
class Palette:
    seen: Array  # [N, 3], as the network gets them
    true: Array  # [N, 3], under white light

    @classmethod
    def of(cls, frame: Frame, image: Array) -> "Palette":
        """The brightest of the frame's `image` is taken to be white."""
        brightest = np.quantile(image.reshape(-1, 3), 0.99, axis=0) / 255
        gains = (_WHITE / brightest.clip(1e-3)).clip(1, _MOST_GAIN)
        seen = _distinct_colours(frame)
        return cls(seen, (seen * gains).clip(0, 1))


def _distinct_colours(frame: Frame) -> Array:
    """The shaded side of a red thing is no maroon thing."""
    stride = len(frame.keys) // _MOST_POINTS + 1
    objects = frame.objects[::stride]
    rgb = to_rgb(objects.sh).numpy().clip(0, 1)
    areas = stride * (objects.scales[:, :2].prod(1) * (objects.opacities > 0)).numpy()
    level = objects.axes()[:, 2, 2].numpy() > _LEVEL
    tops, sides = _modes(rgb[level], areas[level]), _modes(rgb, areas)
    shades = (_hues(sides) @ _hues(tops).T > _SAME_HUE) & (
        sides.sum(1)[:, None] < tops.sum(1) + 0.1
    )
    return np.concatenate([tops, sides[~shades.any(1)]])


def gaps(meanings: Array, colours: Array) -> Array:
    """How unlike each of the `colours` [N, 3] looks to the nearest of a name's `meanings`."""
    named, seen = _oklab(meanings)[:, None], _oklab(colours)
    lightness = (named[..., 0] - seen[..., 0]) ** 2
    chroma = (np.hypot(named[..., 1], named[..., 2]) - np.hypot(seen[:, 1], seen[:, 2])) ** 2
    hue = (np.square(named - seen).sum(-1) - lightness - chroma).clip(0)
    return np.sqrt(np.stack([lightness, chroma, hue], -1) @ np.square(_WEIGHTS)).min(0)


def share_hue(meanings: Array, colours: Array) -> Array:
    """Whether each of the `colours` [N, 3] has the hue of a meaning. A grey meaning fits all."""
    named, seen = (_oklab(rgb)[:, 1:] @ [1, 1j] for rgb in (meanings, colours))
    ratios = seen / (named[:, None] + 1e-9)  # of chromas, at the angle between the hues
    alike = (abs(np.angle(ratios, deg=True)) < _HUE_DEGREES) & (abs(ratios) > _LEAST_CHROMA_SHARE)
    alike &= abs(seen) > _TINT_CHROMA
    return np.asarray((alike | (abs(named[:, None]) < _GREY_CHROMA)).any(0))


def _modes(rgb: Array, areas: Array) -> Array:
    alike = cdist(rgb, rgb) < _SAME_COLOUR
    left, modes = areas.copy(), []
    while len(rgb) and (covered := alike @ left).max() > _SMALLEST:
        members = alike[covered.argmax()]
        modes.append(np.median(rgb[members & (left > 0)], 0))
        left[members] = 0
    return np.reshape(modes, (-1, 3))


def _hues(rgb: Array) -> Array:
    return (rgb + _GREY_BIAS) / np.linalg.norm(rgb + _GREY_BIAS, axis=-1, keepdims=True)


def _oklab(rgb: Array) -> Array:
    return np.cbrt(rgb**2.2 @ _TO_CONES.T + 0.01) @ _TO_OKLAB.T  # no room is quite dark
