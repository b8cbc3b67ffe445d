"""The rig file: which column is which, in what units, and how the cameras are calibrated.

docs/data.md explains each key. Values are a list of numbers, or the names of columns.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from maniegs.base.errors import InputError
from maniegs.base.presets import read_settings_file, settings_from
from maniegs.base.settings import check_choice, check_range
from maniegs.data.lenses import COEFFICIENTS

METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "0.25mm": 0.00025, "0.1mm": 0.0001}
ANGLE_UNITS = ("rad", "deg")
# How many values each has. Both kinds of angles are those of SciPy's `from_euler`.
POSE_FORMATS = {
    "xyz_xyzw": 7,
    "xyz_wxyz": 7,
    "xyz_rotation_vector": 6,
    "xyz_rpy": 6,
    "xyz_intrinsic_xyz": 6,
    "xyz_intrinsic_zyx": 6,
    "matrix": 16,
    "matrix_by_columns": 16,
    "tf": 2,  # the names of two frames
}
CAMERA_AXES = {  # OpenCV's x, y and z in each convention's frame
    "opencv": [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
    "opengl": [[1, 0, 0], [0, -1, 0], [0, 0, -1]],
    "ros_body": [[0, -1, 0], [0, 0, -1], [1, 0, 0]],
}


@dataclass(frozen=True)
class PoseSource:
    values: Any
    format: str
    length_unit: str = "m"
    angle_unit: str = "rad"
    inverted: bool = False

    def __post_init__(self) -> None:
        check_choice(self, "pose ", "format", POSE_FORMATS)
        check_choice(self, "", "length_unit", METRES)
        check_choice(self, "", "angle_unit", ANGLE_UNITS)


@dataclass(frozen=True)
class FingerSource:
    values: Any
    closed: Any
    open: Any
    width: float

    def __post_init__(self) -> None:
        check_range(self, "in metres, fingers.", "width", 0, 0.5)


@dataclass(frozen=True)
class JointSource:
    values: Any
    angle_unit: str = "rad"
    scale: Any = None
    offset: Any = 0
    calibration: str | None = None

    def __post_init__(self) -> None:
        check_choice(self, "joints.", "angle_unit", ANGLE_UNITS)


@dataclass(frozen=True)
class CommandSource:
    gripper: PoseSource | None = None
    joints: Any = None
    delta: Any = None
    delta_metres: float = 1
    delta_radians: float = 1
    fingers: Any = None
    closed: Any = None
    open: Any = None

    def __post_init__(self) -> None:
        if sum(each is not None for each in (self.gripper, self.joints, self.delta)) > 1:
            raise InputError("command takes only one of gripper, joints and delta")
        if (self.closed is None) != (self.open is None):
            raise InputError("command needs both of closed and open, or neither")
        check_range(self, "command.", "delta_metres delta_radians", 0, 10)


@dataclass(frozen=True)
class ColourSource:
    intrinsics: Any
    pose: PoseSource
    distortion: Any = None
    lens: str = "opencv"
    axes: str = "opencv"
    mounted_on: str = "depth"

    def __post_init__(self) -> None:
        check_choice(self, "colour.", "lens", COEFFICIENTS)
        check_choice(self, "colour.", "axes", CAMERA_AXES)
        check_choice(self, "colour.", "mounted_on", ("depth", "world", "gripper"))


@dataclass(frozen=True)
class CameraSource:
    name: str
    rgb: str
    depth: str
    depth_unit: str
    intrinsics: Any
    pose: PoseSource | None  # None until it is calibrated
    axes: str = "opencv"
    mounted_on: str = "world"
    bgr: bool = False
    bottom_row_first: bool = False
    distortion: Any = None
    lens: str = "opencv"
    colour: ColourSource | None = None
    aligned: bool = False
    depth_buffer: Any = None
    time_offset: float = 0

    def __post_init__(self) -> None:
        if not 0 < self.metres <= 1:
            raise InputError(
                f"depth_unit must be m, cm, mm or a length such as 0.1mm, not '{self.depth_unit}'"
            )
        check_choice(self, "", "lens", COEFFICIENTS)
        check_range(self, "", "time_offset", -1e10, 1e10)
        check_choice(self, "camera ", "axes", CAMERA_AXES)
        check_choice(self, "", "mounted_on", ("world", "gripper", "colour"))
        if self.mounted_on == "colour" and (not self.colour or self.colour.mounted_on == "depth"):
            raise InputError("mounted_on: colour needs colour.mounted_on: world or gripper")

    @property
    def metres(self) -> float:
        """In one unit of depth; 0 if that is no length."""
        unit = re.fullmatch(
            r"([0-9]*\.?[0-9]+(?:e-?[0-9]+)?)? ?(m|cm|mm)?", self.depth_unit.lower()
        )
        return float(unit[1] or 1) * METRES[unit[2] or "m"] if unit and unit[0] else 0


@dataclass(frozen=True)
class Rig:
    fingers: FingerSource
    cameras: list[CameraSource]
    gripper: PoseSource | None = None
    urdf: str | None = None
    joints: JointSource | None = None
    tool: PoseSource | None = None
    base: PoseSource | None = None
    fps: float | None = None
    instruction: str | None = None
    task: str | None = None
    time: str | None = None
    mask: str | None = None
    command: CommandSource | None = None

    def __post_init__(self) -> None:
        if self.fps is not None:
            check_range(self, "", "fps", 0.01, 10_000)
        if self.gripper is None and self.urdf is None:
            raise InputError("give gripper, or a urdf that finds its pose from the joints")
        if self.urdf is not None and not (self.joints and "#" in self.urdf):
            raise InputError("urdf needs joints, and the link to follow, as FILE#LINK")
        if self.command and self.command.joints is not None and self.urdf is None:
            raise InputError("command.joints needs a urdf, to find the pose that they stand for")
        if not self.cameras or len({each.name for each in self.cameras}) < len(self.cameras):
            raise InputError("cameras must list at least one camera, and each name once")


def read_rig(path: Path) -> Rig:
    content = read_settings_file(path)
    if unknown := sorted(_unfilled(content)):
        raise InputError(f"{path}: fill in each ???: {', '.join(unknown)}")
    return settings_from(Rig, content, path)


def _unfilled(value: Any, key: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _unfilled(inner, f"{key}.{name}".lstrip("."))
    elif isinstance(value, list):
        for place, inner in enumerate(value):
            yield from _unfilled(inner, f"{key}[{place}]")
    elif value == "???":
        yield key
