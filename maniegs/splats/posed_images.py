"""Images with their cameras, from the `transforms.json` of NeRF and nerfstudio."""

import json
import re
from dataclasses import dataclass
from math import tan
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from PIL import ExifTags, Image, ImageOps
from torch import Tensor

from maniegs.base.arrays import Array
from maniegs.base.console import warn
from maniegs.base.errors import InputError, reading
from maniegs.data.observation import check_numbers
from maniegs.geometry.camera import Camera

_FROM_OPENGL = np.diag([1.0, -1, -1, 1])
_DISTORTION = ("k1", "k2", "k3", "k4", "p1", "p2", "is_fisheye")
_WIDE_LENSES = re.compile("fisheye|equirect|spherical|fov|ortho", re.IGNORECASE)
_INTRINSICS = {"w", "h", "fl_x", "cx", "camera_angle_x"}
_FAR = 1000  # from the origin, in the cameras' own spread: float32 would blur their places


@dataclass(frozen=True, eq=False)
class PosedImage:
    camera: Camera
    rgba: Tensor  # [H, W, 4] uint8
    origin: Array  # [3], of the camera's frame of reference, in that of the file


def read_posed_images(path: Path, longest_side: int) -> tuple[list[PosedImage], Path | None]:
    """The images, shrunk if need be, and the file of points that goes with them, if any."""
    if path.is_dir():
        names = ("transforms.json", "transforms_train.json")
        path /= next((name for name in names if (path / name).exists()), names[0])
    with reading(path, "the cameras", ValueError, KeyError, TypeError, ArithmeticError):
        content = json.loads(path.read_bytes())
        frames = [content | frame for frame in content["frames"]]
        poses = [_pose(path, frame) for frame in frames]
        origin, images, unsure = _origin(poses), [], []
        shared = _stated_shape(content)
        for frame, own, pose in zip(frames, content["frames"], poses, strict=True):
            file = _image_file(path, str(frame["file_path"]))
            alone = bool(own.keys() & _INTRINSICS)
            shape = _stated_shape(frame) if alone else shared
            rgba, size, sure = _read_image(file, shape, longest_side)
            shared = shared if alone else shared or _Shape(*size, slack=0)
            unsure += [] if sure else [file]
            pose[:3, 3] -= origin
            camera = _camera(path, frame, size, pose).resized(*rgba.shape[:2])
            images.append(PosedImage(camera.to(torch.float32), rgba, origin))
        points = content.get("ply_file_path")
        points = path.parent / points if points else None
    if unsure:
        warn(
            f"{unsure[0]}: an EXIF tag turns {len(unsure)} of the photos, and {path.name} does not "
            "show whether its cameras allow for that. They are used as stored, as COLMAP does; "
            "if the cameras belong to the upright photos, save those"
        )
    return images, points


class _Shape(NamedTuple):
    """The proportions of the image that a camera took."""

    width: float
    height: float
    slack: float  # a share, beyond the pixel that shrinking may have rounded away

    def fits(self, image: Image.Image) -> bool:
        stretch = image.width * self.height / (image.height * self.width)
        return abs(stretch - 1) <= self.slack + 1 / image.width + 1 / image.height


def _stated_shape(frame: dict[str, Any]) -> _Shape | None:
    if "w" in frame and "h" in frame:
        return _Shape(frame["w"], frame["h"], slack=0)
    if "cx" in frame and "cy" in frame:  # a principal point is seldom far from the middle
        return _Shape(2 * frame["cx"], 2 * frame["cy"], slack=0.25)
    if "camera_angle_x" in frame and "camera_angle_y" in frame:
        return _Shape(tan(frame["camera_angle_x"] / 2), tan(frame["camera_angle_y"] / 2), 0.1)
    return None


def _image_file(source: Path, name: str) -> Path:
    """NeRF's files leave the suffix out, and those made on Windows have backslashes."""
    file = source.parent / name.replace("\\", "/")
    known = file.is_file() or file.suffix.lower() in Image.registered_extensions()
    return file if known else Path(f"{file}.png")


def _read_image(
    file: Path, shape: _Shape | None, longest_side: int
) -> tuple[Tensor, tuple[int, int], bool]:
    """Its pixels, shrunk; its full size; and whether it is sure to lie as its camera saw it."""
    with reading(file, "the image", Image.DecompressionBombError), Image.open(file) as stored:
        ways: list[Image.Image] = [stored]
        if stored.getexif().get(ExifTags.Base.Orientation, 1) in range(2, 9):
            ways.append(ImageOps.exif_transpose(stored))
        if shape and not (ways := [image for image in ways if shape.fits(image)]):
            raise InputError(
                f"{file}: is {stored.width}x{stored.height}, but its camera's proportions are "
                f"{shape.width:g}x{shape.height:g}. Has it been turned on its side, or cropped?"
            )
        image, size = ways[0], ways[0].size
        if image.mode.startswith("I"):  # 16 bits of grey, which `convert` would clip to white
            image = Image.fromarray((np.array(image) >> 8).astype(np.uint8))
        image.thumbnail((longest_side, longest_side))
        return torch.tensor(np.array(image.convert("RGBA"))), size, len(ways) == 1


def _camera(source: Path, frame: dict[str, Any], size: tuple[int, int], pose: Array) -> Camera:
    name = frame["file_path"]
    if any(map(frame.get, _DISTORTION)) or _WIDE_LENSES.search(str(frame.get("camera_model"))):
        raise InputError(f"{source}: has lens distortion; undistort the images first")
    width, height = frame.get("w", size[0]), frame.get("h", size[1])
    across = frame.get("fl_x") or width / 2 / tan(frame["camera_angle_x"] / 2)
    angle = frame.get("camera_angle_y")
    down = frame.get("fl_y") or (height / 2 / tan(angle / 2) if angle else across)
    # These files put pixel centres between the integers.
    x, y = frame.get("cx", width / 2) - 0.5, frame.get("cy", height / 2) - 0.5
    intrinsics = np.array([[across, 0, x], [0, down, y], [0, 0, 1]])
    check_numbers(source, f"the intrinsics of {name}", intrinsics, (3, 3))
    if min(int(width), int(height), across, down) <= 0:
        raise InputError(f"{source}: the size and focal length of {name} must be positive")
    if "w" not in frame and not 0.3 < x / width < 0.7:
        raise InputError(
            f"{source}: cx is {x + 0.5:g}, far from the middle of {name}. "
            "Add w and h, the size at which the cameras were calibrated"
        )
    return Camera(intrinsics, pose, int(height), int(width))


def _pose(source: Path, frame: dict[str, Any]) -> Array:
    name = f"the transform_matrix of {frame['file_path']}"
    check_numbers(source, name, frame["transform_matrix"], (4, 4))
    pose = np.array(frame["transform_matrix"], float) @ _FROM_OPENGL
    if not np.allclose(pose[:3, :3].T @ pose[:3, :3], np.eye(3), atol=1e-2):
        raise InputError(f"{source}: {name} is no rigid motion")
    return pose


def _origin(poses: list[Array]) -> Array:
    eyes = np.array([pose[:3, 3] for pose in poses or [np.eye(4)]])
    far = np.linalg.norm(eyes.mean(0)) > _FAR * np.linalg.norm(eyes.std(0)) > 0
    return eyes.mean(0) if far else np.zeros(3)
