"""ROS's messages of images and of calibrations."""

from io import BytesIO
from typing import Any

import numpy as np

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError
from maniegs.base.limits import check_limit
from maniegs.data.foreign.recording import Calibration, read_image
from maniegs.data.lenses import COEFFICIENTS, Lens

_RGB, _BGR = [0, 1, 2], [2, 1, 0]
# The type of a channel, their number, and where red, green and blue are.
_ENCODINGS: dict[str, tuple[str, int, Any]] = {
    "rgb8": ("u1", 3, _RGB),
    "rgba8": ("u1", 4, _RGB),
    "bgr8": ("u1", 3, _BGR),
    "bgra8": ("u1", 4, _BGR),
    "8uc3": ("u1", 3, _BGR),
    "mono8": ("u1", 1, [0, 0, 0]),
    "8uc1": ("u1", 1, [0, 0, 0]),
    "mono16": ("u2", 1, 0),
    "16uc1": ("u2", 1, 0),
    "32fc1": ("f4", 1, 0),
}
_DEPTH_UNITS = {"16uc1": "mm", "32fc1": "m", "mono16": None}  # as REP 118 has them
_MODELS = {"plumb_bob": "opencv", "rational_polynomial": "opencv", "equidistant": "fisheye"}
_PNG = b"\x89PNG"


def depth_unit(message: Any) -> tuple[bool, str | None]:
    """Whether the image is of depth, and its unit if that is known."""
    encoding = _encoding(message)
    return encoding in _DEPTH_UNITS, _DEPTH_UNITS.get(encoding)


def decode_image(source: str, message: Any) -> Array:
    """RGB, or one channel of depth."""
    if hasattr(message, "format"):
        return _decompressed(source, message)
    if (encoding := _encoding(message)) not in _ENCODINGS:
        raise InputError(f"{source}: has the encoding {encoding}. Known: {', '.join(_ENCODINGS)}")
    check_limit(source, max(message.height, message.width), "pixels a side")
    kind, count, channels = _ENCODINGS[encoding]
    stored = np.dtype(kind).newbyteorder(">" if message.is_bigendian else "<")
    rows = message.data.reshape(message.height, message.step)
    pixels = rows[:, : message.width * count * stored.itemsize].copy().view(stored)
    return pixels.reshape(message.height, message.width, count)[..., channels].astype(kind)


def calibration_of(source: str, message: Any) -> Calibration:
    k, d, p = (np.array(getattr(message, n, getattr(message, n.upper(), ()))) for n in "kdp")
    model = _MODELS.get(message.distortion_model, None if d.any() else "opencv")
    if not k.any():
        raise InputError(f"{source} is all zeros, as the camera was not calibrated")
    if model is None or d[max(COEFFICIENTS[model]) :].any():
        raise InputError(
            f"{source} has the distortion model {message.distortion_model}, with {len(d)} "
            f"numbers. Known: {', '.join(_MODELS)}"
        )
    distortion = np.append(d, np.zeros(8))[: max(COEFFICIENTS[model])]
    size, rectified = (message.height, message.width), p.reshape(3, 4)[:, :3]
    return Calibration(
        Lens(k.reshape(3, 3), distortion, model, size),
        Lens(rectified if p.any() else k.reshape(3, 3), size=size),
    )


def _encoding(message: Any) -> str:
    return (
        (message.format if hasattr(message, "format") else message.encoding).split(";")[0].lower()
    )


def _decompressed(source: str, message: Any) -> Array:
    content = message.data.tobytes()
    if "compresseddepth" not in message.format.lower():
        return read_image(source, BytesIO(content))
    if (start := content.find(_PNG, 0, 16)) < 0:
        raise InputError(f"{source}: is '{message.format}', but only PNG can be read")
    codes = read_image(source, BytesIO(content[start:]))
    if _encoding(message) != "32fc1":
        return codes
    scale, offset = np.frombuffer(content, "<f4", 2, 4)  # of the inverse depth
    return np.where(codes > 0, scale / (codes - offset), 0).astype(np.float32)
