"""One object of a collection."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from maniegs.base.arrays import Array
from maniegs.gaussians.record import Gaussians


@dataclass(frozen=True, eq=False)
class Shape:
    name: str
    category: str
    is_test: bool
    files: tuple[Path, ...]  # its own, if it has any
    splats: Callable[[], Gaussians]
    parts: Callable[[], tuple[Array, Array]] | None = None  # points [P, 3] and their labels [P]
