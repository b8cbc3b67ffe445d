"""A first rig file for a recording, with ??? for all that the recording does not tell."""

import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from maniegs.base.arrays import Array
from maniegs.data.foreign.recording import Recording
from maniegs.demos.importing import guesses
from maniegs.demos.importing.guesses import Guess
from maniegs.demos.importing.observations import own_instruction
from maniegs.demos.importing.rig import METRES, POSE_FORMATS

_WITHIN_REACH = 3.0  # no arm's positions are this small in a unit other than the metre


class _Line(NamedTuple):
    key: str  # with the keys above it, as in cameras/front/pose/format
    value: object  # None if it is not known
    meaning: str


def draft_rig(recording: Recording) -> tuple[str, list[str]]:
    """The file's text, and a line about each thing in it that is not known."""
    lines, text, above = list(_lines(recording)), [*_header(recording), ""], [""]
    for key, value, meaning in lines:
        *parents, last = key.split("/")
        for depth, parent in enumerate(parents):
            if parents[: depth + 1] != above[: depth + 1]:
                is_camera = depth == 1 and parents[0] == "cameras"
                text.append(
                    "  " * depth + (f"- name: {_quoted(parent)}" if is_camera else f"{parent}:")
                )
        entry = "  " * len(parents) + f"{last}: {'???' if value is None else _quoted(value)}"
        text.append(f"{entry:<36}  # {meaning}")
        above = parents
    unknown = [
        f"{key.replace('/', '.')}: {meaning}" for key, value, meaning in lines if value is None
    ]
    return "\n".join([*text, ""]), unknown


def _header(recording: Recording) -> Iterator[str]:
    yield "# A draft: fill in each ???, and check the rest. docs/importing.md explains every key."
    yield "# The first episode has these columns:"
    for name, values in recording.numbers.items():
        labels = enumerate(recording.labels.get(name, ()))
        named = "".join(f", [{place}] {_quoted(label)}" for place, label in labels)
        yield f"#   {_quoted(name)}: {values.shape[1]} x {_range(values)}{named}"
    for name, images in recording.images.items():
        yield f"#   {_quoted(name)}: {'depth' if images.is_depth else 'colour'} images"


def _lines(recording: Recording) -> Iterator[_Line]:
    if not recording.fps:
        yield _Line("fps", None, "frames a second")
    if not own_instruction(recording):
        yield _Line("instruction", None, "the sentence that asks for what the demos do")

    gripper, joints = guesses.guess_gripper(recording), guesses.guess_joints(recording)
    if gripper or not joints:
        yield from _pose("gripper", gripper, "the measured pose of the robot's hand")
    else:
        yield _Line(
            "urdf", None, "no pose was found, so: arm.urdf#LINK, the link that holds the hand"
        )
    if joints:
        yield _Line("joints/values", joints.values, "the arm's measured joint positions")
        yield _Line("joints/angle_unit", None, f"rad or deg; they are {_range(joints.numbers)}")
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

    for name, (rgb, depth) in guesses.guess_cameras(recording).items():
        key, unit = f"cameras/{name}/", recording.images[depth].depth_unit
        intrinsics = guesses.guess_calibration(recording, name, "intrinsic", 4, 9)
        pose = guesses.guess_calibration(recording, name, "extrinsic", 6, 7, 16)
        yield _Line(f"{key}rgb", rgb, "the colour images")
        yield _Line(f"{key}depth", depth, "the depth images, aligned to them")
        yield _Line(f"{key}depth_unit", unit, _choices(METRES))
        yield _Line(
            f"{key}intrinsics", intrinsics and intrinsics.values, "[fx, fy, cx, cy], or 3x3"
        )
        yield _Line(f"{key}mounted_on", None, "world, or gripper for a wrist camera")
        yield _Line(f"{key}axes", None, "opencv (+z forward), opengl (-z) or ros_body (+x)")
        yield from _pose(f"{key}pose", pose, "the camera in the frame that it is mounted on")


def _pose(key: str, guess: Guess | None, meaning: str) -> Iterator[_Line]:
    count = guess.numbers.shape[1] if guess else None
    formats = [name for name, size in POSE_FORMATS.items() if count in (size, None)]
    in_metres = (
        guess is None or np.abs(guess.numbers[:, : 3 if count != 16 else 16]).max() < _WITHIN_REACH
    )
    yield _Line(f"{key}/values", guess and guess.values, meaning)
    yield _Line(f"{key}/format", guess and guess.format, _choices(formats))
    yield _Line(f"{key}/length_unit", "m" if in_metres else None, "m, cm or mm")
    if count in (6, None):
        yield _Line(f"{key}/angle_unit", None if guess else "rad", "rad or deg")


def _choices(names: Iterable[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} or {last}"


def _range(values: Array) -> str:
    low, high = np.nanmin(values.astype(float)), np.nanmax(values.astype(float))
    return f"always {low:.3g}" if low == high else f"from {low:.3g} to {high:.3g}"


def _quoted(value: object) -> str:
    """YAML reads JSON's strings, so a column's name stays a name whatever it holds."""
    return json.dumps(value, ensure_ascii=False)
