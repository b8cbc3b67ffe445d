"""One episode of another layout."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image

from maniegs.base.arrays import Array
from maniegs.base.limits import check_limit

IMAGE_FAULTS = (SyntaxError, ValueError, EOFError, Image.DecompressionBombError)
MOST_NUMBERS = 256  # in one frame of a column; more are an image, a cloud or an embedding


@dataclass(frozen=True)
class Images:
    read: Callable[[int], Array]  # of a frame
    is_depth: bool
    depth_unit: str | None = None  # where the layout fixes it


@dataclass(frozen=True, eq=False)
class Recording:
    source: str  # for messages
    frames: int
    numbers: Mapping[str, Array]  # by column, [T, n]
    images: Mapping[str, Images]  # by column
    instruction: str = ""
    fps: float | None = None
    labels: Mapping[str, Sequence[str]] = field(default_factory=dict)  # of a column's n numbers


Recordings = dict[
    str, Callable[[], Recording]
]  # by a name for the episode's file; read when called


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
