"""What the names of a recording's columns say about them. Nothing is guessed beyond that."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from maniegs.base.arrays import Array
from maniegs.data.foreign.recording import Recording

# A command is not what the robot did, and these are no part of the gripper's pose.
_NOT_STATE = "action|command|cmd|target|vel|force|torque|effort|wrench|cam|intrinsic|extrinsic|base"
_HAND = "eef|ee|tcp|tool|cartesian|end_?effector|gripper"
_ANGLES = {
    "xyz_xyzw": [rf"(q|quat\w*|orientation|rot\w*)[._ ]?{axis}" for axis in "xyzw"],
    "xyz_rpy": ["roll", "pitch", "yaw"],
    None: [f"[rw]{axis}" for axis in "xyz"],  # a rotation vector to some makers, angles to others
}


Item = TypeVar("Item")


class Guess(NamedTuple):
    values: str  # as the rig writes them
    numbers: Array  # [T, n]
    format: str | None = None


def guess_gripper(recording: Recording) -> Guess | None:
    not_turn = r"(?!.*(quat|orientation|rot|q[._ ]))"
    position = [_only(_scalars(recording, f"^{not_turn}(.*[^a-z])?{axis}$")) for axis in "xyz"]
    for format_, names in _ANGLES.items():
        angles = [_only(_scalars(recording, f"(^|[^a-z]){name}$")) for name in names]
        if pose := _joined([*position, *angles], format_):
            return pose
    if pose := _only(_columns(recording, f"({_HAND}).*pos(e|ition)?$", 6, 7, 16)):
        return pose
    parts = (("pos(ition)?$", 3), ("(quat|ori|euler|rot)", 3, 4))
    return _joined([_only(_columns(recording, f"({_HAND}).*{end}", *n)) for end, *n in parts])


def guess_fingers(recording: Recording) -> Guess | None:
    whole = _columns(recording, "gripper|finger", 1, 2)
    found = whole or _scalars(recording, "(gripper|finger)([._ ]?(q?pos|width|open)[a-z]*)?$")
    return _only(found)


def guess_joints(recording: Recording) -> Guess | None:
    numbered = _scalars(recording, "(joint|^q|^j)[._ ]?[0-9]([._ ]?pos[a-z]*)?$")
    return _only(_columns(recording, "joint(?!.*(sin|cos))", 5, 6, 7)) or _joined(numbered)


def guess_cameras(recording: Recording) -> dict[str, tuple[str | None, str]]:
    """Each depth column with the colour column of its camera, by a name for that camera."""
    depths = [name for name, images in recording.images.items() if images.is_depth]
    colours = [name for name in recording.images if name not in depths]
    cameras: dict[str, tuple[str | None, str]] = {}
    for depth in [name for name in depths if "depth" in name.lower()] or depths:
        camera = _camera_name(depth)
        alike = [name for name in colours if len(colours) == 1 or _camera_name(name) == camera]
        cameras[f"{camera}_{len(cameras)}" if camera in cameras else camera] = (_only(alike), depth)
    return cameras


def guess_calibration(recording: Recording, camera: str, kind: str, *counts: int) -> Guess | None:
    """The column of a camera's intrinsics or extrinsics, as `kind` says."""
    return _only(
        Guess(name, values)
        for name, values in recording.numbers.items()
        if kind in name.lower() and values.shape[1] in counts
        if _camera_name(re.sub(f"(?i){kind}s?", "", name)) == camera
    )


def _camera_name(column: str) -> str:
    common = "observations?|obs|images?|img|rgb|colou?r|depths?|frames?|png|jpe?g|tiff?|npy"
    words = [
        word for word in re.split(r"[\W_]+", column) if not re.fullmatch(f"(?i){common}|", word)
    ]
    return "_".join(words) or "front"


def _columns(recording: Recording, pattern: str, *counts: int) -> list[Guess]:
    return [
        Guess(name, values)
        for name, values in recording.numbers.items()
        if values.shape[1] in counts and _is_state(name) and re.search(pattern, name.lower())
    ]


def _scalars(recording: Recording, pattern: str) -> list[Guess]:
    """Single numbers whose label matches: a column of one, or a labelled place in a longer one."""
    found = _columns(recording, pattern, 1)
    for name, values in recording.numbers.items():
        if len(labels := recording.labels.get(name, ())) == values.shape[1] > 1:
            found += [
                Guess(f"{name}[{place}]", values[:, [place]])
                for place, label in enumerate(labels)
                if _is_state(f"{name} {label}") and re.search(pattern, label.lower())
            ]
    return found


def _is_state(name: str) -> bool:
    return not re.search(_NOT_STATE, name.lower())


def _only(found: Iterable[Item]) -> Item | None:
    candidates = list(found)
    return candidates[0] if len(candidates) == 1 else None


def _joined(parts: Sequence[Guess | None], format_: str | None = None) -> Guess | None:
    if not (known := [part for part in parts if part]) or len(known) < len(parts):
        return None
    names = ", ".join(part.values for part in known)
    if first := re.fullmatch(r"(.*)\[([0-9]+)\]", known[0].values):
        start, stop = int(first[2]), int(first[2]) + len(known)
        if names == ", ".join(f"{first[1]}[{place}]" for place in range(start, stop)):
            names = f"{first[1]}[{start}:{stop}]"
    return Guess(names, np.hstack([part.numbers for part in known]), format_)
