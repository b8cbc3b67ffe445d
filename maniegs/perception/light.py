"""Undoing dim or tinted light."""

import numpy as np

from maniegs.base.arrays import Array

_ENOUGH = 0.1  # of an image. A wrist camera may see nothing but the table
_MOST_GAIN = 2.5


def white_balanced(rgb: Array, room: Array, white: float) -> Array:
    """The white-patch rule: raise each channel until the brightest of the `room` [H, W] is `white`.

    The robot and the room are the reference because objects and tablecloths change. The gain
    stops where it would saturate those.
    """
    if room.mean() < _ENOUGH:
        return rgb
    reference, brightest = (
        np.quantile(pixels[::3], 0.99, axis=0).clip(1) / 255
        for pixels in (rgb[room], rgb.reshape(-1, 3))
    )
    gains = np.minimum(white / reference, 1 / brightest).clip(1, _MOST_GAIN)
    return np.round(rgb * gains).clip(0, 255).astype(np.uint8)
