"""The pinhole camera, in OpenCV's conventions."""

from dataclasses import dataclass

import torch
from torch import Tensor

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError
from maniegs.base.limits import check_limit
from maniegs.base.records import TensorRecord
from maniegs.geometry.rigid import Pose


@dataclass(frozen=True, eq=False, init=False)
class Camera(TensorRecord):
    """+z looks forward and +y down; pixel centres lie at integers. Leading axes are a batch."""

    intrinsics: Tensor  # [..., 3, 3]
    camera_to_world: Tensor  # [..., 4, 4]
    height: int
    width: int

    def __init__(
        self, intrinsics: Tensor | Array, camera_to_world: Tensor | Array, height: int, width: int
    ) -> None:
        for name, matrix, side in (
            ("intrinsics", torch.as_tensor(intrinsics), 3),
            ("camera_to_world", torch.as_tensor(camera_to_world), 4),
        ):
            if matrix.shape[-2:] != (side, side):
                raise InputError(f"camera: {name} must be {side}x{side}, not {list(matrix.shape)}")
            object.__setattr__(
                self, name, matrix if matrix.is_floating_point() else matrix.double()
            )
        if min(height, width) < 1:
            raise InputError(f"camera: an image cannot be {height}x{width} pixels")
        check_limit("camera", max(height, width), "pixels a side")
        object.__setattr__(self, "height", int(height))
        object.__setattr__(self, "width", int(width))

    def transformed(self, motion: Pose) -> "Camera":
        moved = motion @ Pose.from_matrix(self.camera_to_world)
        top = torch.cat([moved.rotation, moved.position[..., None]], -1)
        matrix = torch.cat([top, self.camera_to_world[..., 3:, :]], -2)
        return Camera(self.intrinsics, matrix, self.height, self.width)

    def resized(self, height: int, width: int) -> "Camera":
        """The same field of view on another pixel grid."""
        across, down = width / self.width, height / self.height
        grid = [[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]]
        intrinsics = self.intrinsics.new_tensor(grid) @ self.intrinsics
        return Camera(intrinsics, self.camera_to_world, height, width)
