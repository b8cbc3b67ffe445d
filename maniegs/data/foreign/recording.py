"""One episode of another layout: columns of numbers and of images, each with its own times."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from PIL import Image

from maniegs.base.arrays import Array
from maniegs.base.limits import check_limit
from maniegs.data.foreign.series import Series
from maniegs.data.lenses import Lens

IMAGE_FAULTS = (SyntaxError, ValueError, EOFError, Image.DecompressionBombError)
MOST_NUMBERS = 256  # in one frame of a column; more are an image, a cloud or an embedding


@dataclass(frozen=True, eq=False)
class Images:
    read: Callable[[int], Array]  # the one taken at that place in `times`
    times: Array
    is_depth: bool
    # The unit, in metres, that the readings were taken to have when they were coded as metres.
    assumed_unit: float | None = None
    frame: str = ""  # among the transforms
    # What the layout tells of the rig's keys for this camera, as in pose/format. None is unknown.
    told: Mapping[str, Any] = field(default_factory=dict)


class Calibration(NamedTuple):
    raw: Lens
    rectified: Lens


@dataclass(frozen=True, eq=False)
class Recording:
    source: str  # for messages
    numbers: Mapping[str, Series]
    images: Mapping[str, Images]
    instruction: str = ""
    fps: float | None = None  # as its files state it
    in_seconds: bool = False  # or else its times count frames
    unusable: Mapping[str, str] = field(default_factory=dict)  # columns, each with the reason
    calibrations: Mapping[str, Calibration] = field(default_factory=dict)
    transforms: Mapping[str, tuple[str, Series]] = field(default_factory=dict)  # parent and pose
    command: Mapping[str, Any] = field(default_factory=dict)  # what it tells of that key of a rig


Recordings = dict[str, Callable[[], Recording]]  # by a name for the episode; read when called


def is_one_channel(shape: Sequence[int]) -> bool:
    return len(shape) == 2 or 1 in shape


def read_image(source: Path | str, file: Path | BinaryIO) -> Array:
    """Colour as RGB, and a single channel in the type that it was stored in."""
    with Image.open(file, formats=["PNG", "JPEG", "TIFF", "BMP", "WEBP"]) as image:
        check_limit(source, max(image.size), "pixels a side")
        return np.array(image if image.mode[0] in "IF" else image.convert("RGB"))


def natural_order(name: str) -> list[str | int]:
    """A key that sorts episode2 before episode10."""
    pieces = re.split("([0-9]+)", name)
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]


def plain(name: str) -> str:
    """A column's name without what people vary: Episode Index is episode_index."""
    return re.sub(r"[\s_-]+", "_", name.strip()).casefold()
