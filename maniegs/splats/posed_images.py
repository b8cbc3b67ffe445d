"""Images with their cameras, from the `transforms.json` of NeRF and nerfstudio."""

import json
from dataclasses import dataclass
from math import tan
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from maniegs.base.errors import InputError, reading
from maniegs.data.observation import check_numbers
from maniegs.geometry.camera import Camera

_FROM_OPENGL = np.diag([1.0, -1, -1, 1])
_DISTORTION = ("k1", "k2", "k3", "k4", "p1", "p2")


@dataclass(frozen=True, eq=False)
class PosedImage:
    camera: Camera
    rgba: Tensor  # [H, W, 4] uint8


def read_posed_images(path: Path, longest_side: int) -> tuple[list[PosedImage], Path | None]:
    """The images, shrunk if need be, and the file of points that goes with them, if any."""
    path = path / "transforms.json" if path.is_dir() else path
    with reading(path, "the cameras", ValueError, KeyError, TypeError, ArithmeticError):
        content = json.loads(path.read_bytes())
        images = [_posed(path, content | frame, longest_side) for frame in content["frames"]]
        points = content.get("ply_file_path")
        return images, path.parent / points if points else None


def _posed(source: Path, frame: dict[str, Any], longest_side: int) -> PosedImage:
    if any(frame.get(name) for name in _DISTORTION):
        raise InputError(f"{source}: has lens distortion; undistort the images first")
    file = source.parent / frame["file_path"]
    file = file if file.is_file() or file.suffix else file.with_suffix(".png")
    with reading(file, "the image", Image.DecompressionBombError), Image.open(file) as opened:
        width, height = frame.get("w", opened.width), frame.get("h", opened.height)
        opened.thumbnail((longest_side, longest_side))
        rgba = torch.tensor(np.array(opened.convert("RGBA")))
    focal = frame.get("fl_x") or width / 2 / tan(frame["camera_angle_x"] / 2)
    # These files put pixel centres between the integers.
    x, y = frame.get("cx", width / 2) - 0.5, frame.get("cy", height / 2) - 0.5
    intrinsics = np.array([[focal, 0, x], [0, frame.get("fl_y", focal), y], [0, 0, 1]])
    check_numbers(source, f"the intrinsics of {file.name}", intrinsics, (3, 3))
    check_numbers(source, f"the transform_matrix of {file.name}", frame["transform_matrix"], (4, 4))
    pose = np.array(frame["transform_matrix"], float) @ _FROM_OPENGL
    if min(int(width), int(height), *intrinsics.diagonal()) <= 0:
        raise InputError(f"{source}: the size and focal length of {file.name} must be positive")
    if not np.allclose(pose[:3, :3].T @ pose[:3, :3], np.eye(3), atol=1e-2):
        raise InputError(f"{source}: the transform_matrix of {file.name} is no rigid motion")
    camera = Camera(intrinsics, pose, int(height), int(width)).resized(*rgba.shape[:2])
    return PosedImage(camera.to(torch.float32), rgba)
