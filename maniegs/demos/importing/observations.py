"""A recording, seen through its rig, as the observations that `write_demo` takes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError, unknown_name
from maniegs.data.foreign.recording import Images, Recording
from maniegs.data.observation import View
from maniegs.demos.importing.columns import Columns, radians
from maniegs.demos.importing.rig import CAMERA_AXES, METRES, CameraSource, Rig
from maniegs.geometry.poses import matrix_to_pose, rigid_matrix
from maniegs.robots.arm import Arm


def observations_of(recording: Recording, rig: Rig, arm: Arm | None) -> list[Any]:
    """One for every frame. `arm` is that of the rig's URDF. Images are read when they are used."""
    columns, joints = Columns(recording), None
    if rig.joints:
        joints = radians(
            "joints", columns.numbers("joints", rig.joints.values), rig.joints.angle_unit
        )
    base = columns.poses("base", rig.base)
    if arm is not None and joints is not None:
        hand = base @ np.array([arm.frames(positions)[-1] for positions in joints])
    else:
        hand = columns.poses("gripper", rig.gripper)
    fingertips = hand @ columns.poses("tool", rig.tool)
    openness = columns.openness(rig.fingers)
    cameras = {source.name: _Camera.of(source, columns, hand) for source in rig.cameras}
    if not (instruction := rig.instruction or own_instruction(recording)):
        raise InputError(
            "has no instruction; give one in the rig, as in instruction: close the jar"
        )
    return [
        {
            "cameras": _Views(cameras, frame),
            "gripper_pose": matrix_to_pose(fingertips[frame]),
            "base_pose": matrix_to_pose(base[frame]),
            "gripper_open": openness[frame],
            "finger_positions": np.full(2, openness[frame] * rig.fingers.width / 2),
            "instruction": instruction,
        }
        | ({} if joints is None else {"joint_positions": joints[frame]})
        for frame in range(recording.frames)
    ]


def own_instruction(recording: Recording) -> str:
    """Nothing, if the recording has only a placeholder with no word in it."""
    return recording.instruction.strip() if any(map(str.isalpha, recording.instruction)) else ""


@dataclass(frozen=True, eq=False)
class _Camera:
    source: CameraSource
    rgb: Images
    depth: Images
    intrinsics: Array  # [T, 3, 3]
    poses: Array  # [T, 4, 4]

    @classmethod
    def of(cls, source: CameraSource, columns: Columns, hand: Array) -> "_Camera":
        key, images = f"camera '{source.name}':", columns.recording.images
        for name in (source.rgb, source.depth):
            if name not in images:
                raise InputError(f"{key} {unknown_name('column of images', name, images)}")
        if not (depth := images[source.depth]).is_depth:
            raise InputError(f"{key} {source.depth} holds 8-bit pictures, and no measured depth")
        if depth.depth_unit not in (None, source.depth_unit):
            raise InputError(f"{key} {source.depth} is read with depth_unit: {depth.depth_unit}")
        values = columns.numbers(f"{key} intrinsics", source.intrinsics, 4, 9)
        if values.shape[1] == 4:
            values = np.array([[fx, 0, cx, 0, fy, cy, 0, 0, 1] for fx, fy, cx, cy in values])
        poses = columns.poses(f"{key} pose", source.pose)
        poses = hand @ poses if source.mounted_on == "gripper" else poses
        axes = rigid_matrix(np.transpose(CAMERA_AXES[source.axes]), np.zeros(3))
        return cls(source, images[source.rgb], depth, values.reshape(-1, 3, 3), poses @ axes)

    def view(self, frame: int) -> View:
        rgb, depth = self.rgb.read(frame), self.depth.read(frame).squeeze()
        if rgb.ndim == 3:
            rgb = (np.moveaxis(rgb, 0, -1) if len(rgb) <= 4 else rgb)[..., :3]
        if depth.dtype.kind == "u":  # sensors mark a missing reading with either end of the range
            depth = np.where(depth == np.iinfo(depth.dtype).max, 0, depth)
        rows = slice(None, None, -1 if self.source.bottom_row_first else 1)
        return View(
            rgb=(rgb[..., ::-1] if self.source.bgr else rgb)[rows].copy(),
            depth=depth[rows].astype(np.float32) * METRES[self.source.depth_unit],
            intrinsics=self.intrinsics[frame],
            camera_to_world=self.poses[frame],
        )


@dataclass(eq=False)
class _Views(Mapping[str, View]):
    """One frame's views. Few frames are keyframes, so each is decoded only when it is needed."""

    cameras: Mapping[str, _Camera]
    frame: int
    decoded: dict[str, View] = field(default_factory=dict)

    def __getitem__(self, name: str) -> View:
        if name not in self.decoded:
            self.decoded[name] = self.cameras[name].view(self.frame)
        return self.decoded[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.cameras)

    def __len__(self) -> int:
        return len(self.cameras)
