"""A first rig file for a recording, with ??? for all that the recording does not tell."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError
from maniegs.data.foreign.recording import Recording
from maniegs.demos.importing import guesses
from maniegs.demos.importing.episodes import own_instruction
from maniegs.demos.importing.guesses import Guess
from maniegs.demos.importing.rig import POSE_FORMATS
from maniegs.robots.hand import measure_hand

_WITHIN_REACH = 3.0  # no arm's positions are this small in a unit other than the metre
_NULL = object()  # is written as null, where None is ???
# Keys that are listed only if the layout has something to say about them.
_MEANINGS = {
    "colour": "null if depth is aligned to colour, which LeRobot's RealSense leaves undone; "
    "or else the colour camera's own intrinsics and pose",
    "colour/intrinsics": "those of the colour camera, to which the depth is not aligned",
    "colour/pose/values": "the colour camera in the depth camera's frame",
    "colour/pose/format": "as for any pose",
    "depth_buffer": "[near, far] in metres, as the depth is a z-buffer",
    "bottom_row_first": "whether the images are stored upside down",
}


class _Line(NamedTuple):
    key: str  # with the keys above it, as in cameras/front/pose/format
    value: object  # None if it is not known
    meaning: str


def draft_rig(recording: Recording, urdf: Path | None = None) -> tuple[str, list[str]]:
    """The file's text, and a line about each thing in it that is not known."""
    lines = list(_lines(recording) if urdf is None else _with_urdf(recording, urdf))
    text, above = [*_header(recording), ""], [""]
    for key, value, meaning in lines:
        *parents, last = key.split("/")
        for depth, parent in enumerate(parents):
            if parents[: depth + 1] != above[: depth + 1]:
                is_camera = depth == 1 and parents[0] == "cameras"
                text.append(
                    "  " * depth + (f"- name: {_quoted(parent)}" if is_camera else f"{parent}:")
                )
        entry = "  " * len(parents) + f"{last}: {_written(value)}"
        text.append(f"{entry:<36}  # {meaning}")
        above = parents
    unknown = [
        f"{key.replace('/', '.')}: {meaning}"
        for key, value, meaning in lines
        if "???" in _written(value)
    ]
    return "\n".join([*text, ""]), unknown


def _header(recording: Recording) -> Iterator[str]:
    yield "# A draft: fill in each ???, and check the rest. docs/data.md explains every key."
    yield "# The first episode has these columns:"
    for name, series in recording.numbers.items():
        named = "".join(
            f", [{place}] {_quoted(label)}" for place, label in enumerate(series.labels)
        )
        yield f"#   {_quoted(name)}: {series.values.shape[1]} x {_range(series.values)}{named}"
    for name in recording.calibrations:
        yield f"#   {_quoted(name)}: intrinsics, with distortion"
    for name, (parent, _) in recording.transforms.items():
        yield f"#   {_quoted(name)}: a frame, below {_quoted(parent)}"
    for reason in recording.unusable.values():
        yield f"#   of no use: {_quoted(reason)}"
    for name, images in recording.images.items():
        yield f"#   {_quoted(name)}: {'depth' if images.is_depth else 'colour'} images"


def _lines(recording: Recording) -> Iterator[_Line]:
    if not (recording.fps or recording.in_seconds):
        yield _Line("fps", None, "frames a second")
    if not own_instruction(recording):
        yield _Line("instruction", None, "the sentence that asks for what the demos do")

    gripper, joints = guesses.guess_gripper(recording), guesses.guess_joints(recording)
    if gripper or not joints:
        meaning = "the measured pose of the robot's hand"
        yield from _pose(
            "gripper", gripper, meaning + ": [BASE, HAND], as tf" * bool(recording.transforms)
        )
    else:
        yield _Line(
            "urdf", None, "no pose was found, so: arm.urdf#LINK, the link that holds the hand"
        )
    if joints:
        yield _Line("joints/values", joints.values, "the arm's measured joint positions")
        yield _Line("joints/angle_unit", None, f"rad or deg; they are {_range(joints.numbers)}")
        if any(
            label.endswith(".pos") for each in recording.numbers.values() for label in each.labels
        ):
            meaning = "LeRobot's calibration file if they run from -100 to 100; null for angles"
            yield _Line("joints/calibration", None, meaning)
    elif recording.transforms:
        yield _Line("joints/values", None, "the arm's joints from the base outwards, with commas")
    for key, meaning in (
        ("tool", "the fingertips in the hand's frame, with +z the approach and y the opening"),
        ("base", "the robot's base in the poses' world, with +z up"),
    ):
        yield _Line(f"{key}/values", None, f"{meaning}: [0, 0, 0, 0, 0, 0] if they are the same")
        yield _Line(f"{key}/format", "xyz_rpy", "metres, then roll, pitch and yaw")
        yield _Line(f"{key}/angle_unit", "deg", "rad or deg")

    fingers = guesses.guess_fingers(recording)
    seen = f"; here they are {_range(fingers.numbers)}" if fingers else ""
    yield _Line(
        "fingers/values", fingers and fingers.values, "how open the gripper was measured to be"
    )
    yield _Line("fingers/closed", None, f"the reading when the fingers touch{seen}")
    yield _Line("fingers/open", None, "the reading when they are wide open")
    yield _Line("fingers/width", None, "metres between them when they are wide open")

    of_joints = guesses.guess_command(recording, "joints", None if gripper else joints)
    of_fingers = guesses.guess_command(recording, "fingers", fingers)
    for key, value in (recording.command or of_joints | of_fingers).items():
        yield _Line(f"command/{key}", value, "what the robot was told, which paths are taken from")

    for name, (rgb, depth) in guesses.guess_cameras(recording).items():
        lines = {line.key: line for line in _camera(recording, rgb, depth)}
        for key, value in recording.images[depth].told.items():
            lines[key] = _Line(key, value, _MEANINGS.get(key) or lines[key].meaning)
        yield from (line._replace(key=f"cameras/{name}/{key}") for key, line in lines.items())


def _with_urdf(recording: Recording, urdf: Path) -> Iterator[_Line]:
    """The URDF tells the hand, and lets `calibrate` find each camera's pose."""
    if (joints := guesses.guess_joints(recording)) is None:
        raise InputError(f"{recording.source}: no column is plainly the joints, which --urdf needs")
    hand, has_pose = (
        measure_hand(str(urdf), joints.numbers.shape[1]),
        guesses.guess_gripper(recording),
    )
    known: dict[str, object] = {} if has_pose else {"base/values": [0] * 6}
    if hand.tool is not None:
        known["fingers/width"] = round(hand.width, 4)
    if hand.tool is not None and not has_pose:
        angles = Rotation.from_matrix(hand.tool[:3, :3]).as_euler(
            "xyz", True, suppress_warnings=True
        )
        known["tool/values"] = (np.append(hand.tool[:3, 3].round(4), angles.round(1)) + 0).tolist()
    yield _Line("urdf", f"{urdf}#{hand.link}", "the arm, up to the link that holds the hand")
    lines = [line for line in _lines(recording) if line.key != "urdf"]
    for camera in {line.key.removesuffix("pose/values") for line in lines if _is_unplaced(line)}:
        first = next(n for n, line in enumerate(lines) if line.key.startswith(f"{camera}pose/"))
        lines[first] = _Line(f"{camera}pose", _NULL, "`maniegs calibrate` finds it")
        lines = [line for line in lines if not line.key.startswith(f"{camera}pose/")]
        known[f"{camera}axes"] = "opencv"
    yield from (line._replace(value=known.get(line.key, line.value)) for line in lines)


def _is_unplaced(line: _Line) -> bool:
    return bool(re.fullmatch("cameras/[^/]*/pose/values", line.key)) and line.value is None


def _camera(recording: Recording, rgb: str | None, depth: str) -> Iterator[_Line]:
    intrinsics = guesses.guess_calibration(recording, depth, "intrinsic", 4, 9)
    pose = guesses.guess_calibration(recording, depth, "extrinsic", 6, 7, 16)
    yield _Line("rgb", rgb, "the colour images")
    yield _Line("depth", depth, "the depth images")
    yield _Line("depth_unit", None, "m, mm, or a length: a D405's is 0.1mm, and an L515's 0.25mm")
    yield _Line("intrinsics", intrinsics and intrinsics.values, "[fx, fy, cx, cy], or 3x3")
    yield _Line("mounted_on", None, "world, or gripper for a wrist camera")
    yield _Line("axes", None, "opencv (+z forward), opengl (-z) or ros_body (+x)")
    meaning = "the camera in the frame that it is mounted on"
    for line in _pose("pose", pose, meaning):
        # A calibration that is typed in can be given in these units.
        typed = {"pose/length_unit": "m", "pose/angle_unit": "rad"} if pose is None else {}
        yield line._replace(value=typed.get(line.key, line.value))


def _pose(key: str, guess: Guess | None, meaning: str) -> Iterator[_Line]:
    count = guess.numbers.shape[1] if guess else None
    formats = [name for name, size in POSE_FORMATS.items() if count in (size, None)]
    in_metres = (
        guess and np.nanmax(np.abs(guess.numbers[:, : 16 if count == 16 else 3])) < _WITHIN_REACH
    )
    yield _Line(f"{key}/values", guess and guess.values, meaning)
    yield _Line(f"{key}/format", guess and guess.format, _choices(formats))
    yield _Line(f"{key}/length_unit", "m" if in_metres else None, "m, cm or mm")
    if count in (6, None):
        yield _Line(f"{key}/angle_unit", None, "rad or deg")


def _choices(names: Iterable[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} or {last}"


def _range(values: Array) -> str:
    if not (known := values[np.isfinite(values)].astype(float)).size:
        return "empty"
    low, high = known.min(), known.max()
    return f"always {low:.3g}" if low == high else f"from {low:.3g} to {high:.3g}"


def _written(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(_quoted('???' if each is None else each) for each in value)}]"
    return "???" if value is None else _quoted(None if value is _NULL else value)


def _quoted(value: object) -> str:
    """YAML reads JSON's strings, so a column's name stays a name whatever it holds."""
    return json.dumps(value, ensure_ascii=False)
