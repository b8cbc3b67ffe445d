"""RLBench's images and cameras, converted to ours."""

import re
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError, reading
from maniegs.base.limits import check_limit
from maniegs.data.observation import View, check_view

_NERF_NEAR, _NERF_FAR = 0.01, 10.0  # ManiGaussian stores these nowhere
_OFF_CENTRE = 0.1  # of a side: the most by which a real principal point misses the middle


def converted_view(
    rgb: Array, share: Array, intrinsics: Array, extrinsics: Array, near: float, far: float
) -> View:
    """RLBench's camera has +x left, +y up, negative focal lengths, and depth from 0 to 1.

    A real camera in its layout may keep OpenCV's axes, with positive focal lengths.
    """
    flip = -1 if intrinsics[0, 0] < 0 else 1
    return View(
        rgb=rgb,
        depth=np.where((share > 0) & (share < 1), near + share * (far - near), 0).astype(
            np.float32
        ),
        intrinsics=intrinsics * np.array([flip, flip, 1]),
        camera_to_world=extrinsics * np.array([flip, flip, 1, 1]),
    )


@dataclass(frozen=True, eq=False)
class StoredView:
    """A pair of PNG files with their camera, in RLBench's conventions. Call it to read them."""

    rgb: Path
    depth: Path
    intrinsics: Array
    extrinsics: Array
    near: float
    far: float

    def __call__(self) -> View:
        rgb, encoded = _read_png(self.rgb), _read_png(self.depth)
        share = encoded @ np.array([65536, 256, 1]) / (2**24 - 1)
        view = converted_view(rgb, share, self.intrinsics, self.extrinsics, self.near, self.far)
        check_view(self.depth, view)
        width, height = 2 * self.intrinsics[:2, 2]
        if _is_resized(np.array(share.shape), np.array([height, width])):
            raise InputError(
                f"{self.depth}: is {share.shape[1]}x{share.shape[0]}, but was recorded at "
                f"{width:.0f}x{height:.0f}, to judge by its intrinsics. Resizing destroys encoded "
                "depth; use the originals"
            )
        return view


def read_nerf_view(folder: Path, number: int) -> View:
    """One view in a `nerf_data/<t>` folder."""
    path = folder / "poses" / f"{number}.txt"
    with reading(path, "the camera pose", ValueError):
        numbers = np.array(path.read_text(encoding="utf-8-sig").split(), dtype=float)
    if len(numbers) != 25:
        raise InputError(
            f"{path}: expected a 4x4 pose and 3x3 intrinsics, not {len(numbers)} numbers"
        )
    return StoredView(
        rgb=folder / "images" / f"{number}.png",
        depth=folder / "depths" / f"{number}.png",
        intrinsics=numbers[16:].reshape(3, 3),
        extrinsics=numbers[:16].reshape(4, 4),
        near=_NERF_NEAR,
        far=_NERF_FAR,
    )()


def numbered(folder: Path, suffix: str) -> set[int]:
    """The n of every `<n><suffix>` in `folder`, which need not exist."""
    stems = (path.name.removesuffix(suffix) for path in folder.glob(f"*{suffix}"))
    return {int(stem) for stem in stems if re.fullmatch("0|[1-9][0-9]*", stem)}


def _is_resized(size: Array, recorded: Array) -> bool:
    """`recorded` is twice the principal point: a simulator's exact size, and near a real one."""
    round_size = (recorded % 16 == 0).all() and (recorded != size).all()
    return bool(round_size or (np.abs(recorded / size - 1) > 2 * _OFF_CENTRE).any())


def _read_png(path: Path) -> Array:
    faults = (SyntaxError, ValueError, Image.DecompressionBombError)
    quiet = warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning)
    with reading(path, "the image", *faults), quiet, Image.open(path, formats=["PNG"]) as image:
        check_limit(path, max(image.size), "pixels a side")
        if image.mode.startswith("I"):
            raise ValueError("it has 16 bits, but RLBench spreads depth over red, green and blue")
        return np.array(image.convert("RGB"))
