"""What the names of a recording's columns say about them. Nothing is guessed beyond that."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from maniegs.base.arrays import Array
from maniegs.data.foreign.recording import Recording

# A command is not what the robot did, and these are no part of its pose.
_NOT_STATE = (
    "action|command|cmd|target|goal|desired|leader|delta|_to_|relative|vel|speed|twist|acc|force|"
    "torque|effort|wrench|current|volt|temp|cam|intrinsic|extrinsic|base|obj|covariance"
)
_HAND = r"(?<![a-z])(eef|ee|tcp|tool|cartesian|end_?effector|gripper|hand|flange)(?![a-z])"
_FINGERS = "gripper|finger|jaw"
# What may stand before an axis: nothing, or the hand's name, and then what kind of value it is.
_OWNER = rf"^(.*{_HAND}[._/ ]?)?(pose[._/ ]?)*"
_TURN = r"(q|quat\w*|orientation|rot\w*)[._/ ]?"
_ANGLES = [
    ("xyz_xyzw", [_TURN + axis for axis in "xyzw"]),
    ("xyz_xyzw", [f"r{axis}" for axis in "xyzw"]),
    ("xyz_rpy", ["roll", "pitch", "yaw"]),
    (None, [f"[rw]{axis}" for axis in "xyz"]),  # a rotation vector to some makers, angles to others
]

Item = TypeVar("Item")


class Guess(NamedTuple):
    values: str  # as the rig writes them
    numbers: Array  # [N, n]
    format: str | None = None


def guess_gripper(recording: Recording) -> Guess | None:
    position = [
        _only(_scalars(recording, rf"{_OWNER}(pos(ition)?[._/ ]?|p)?{axis}$")) for axis in "xyz"
    ]
    has_w = _scalars(recording, rf"{_OWNER}([qr]?w|{_TURN}w)$")
    for format_, names in _ANGLES:
        angles = [_only(_scalars(recording, f"{_OWNER}{name}$")) for name in names]
        if (pose := _joined([*position, *angles], format_)) and (format_ or not has_w):
            return pose
    if pose := _only(_columns(recording, rf"{_HAND}.*pose$|cartesian.position$", 6, 7, 16)):
        return pose
    place = _only(_columns(recording, rf"{_HAND}.*(?<!q)pos(ition)?$", 3))
    turn = _only(_columns(recording, rf"{_HAND}.*(quat|ori|euler|rot)[a-z]*$", 3, 4))
    is_robosuite = turn and re.search("robot[0-9]_eef_quat$", turn.values)
    return _joined([place, turn], "xyz_xyzw" if is_robosuite else None)


def guess_fingers(recording: Recording) -> Guess | None:
    pattern = rf"({_FINGERS})s?([._/ ]?(q?pos(ition)?|width|open(ing|ness)?|states?|joint))?$"
    return _only(_columns(recording, pattern, 2) or _scalars(recording, pattern))


def guess_joints(recording: Recording) -> Guess | None:
    whole = r"(?<![a-z])(joints?([._/ ]?(q?pos(itions?)?|states?|angles?))?|q|j|qpos)$"
    found = [
        each for each in _columns(recording, whole, 5, 6, 7) if not re.search(_FINGERS, each.values)
    ]
    if found:
        return _only(found)
    # LeRobot lists an arm's motors from the base outwards.
    motors = _scalars(recording, rf"^(?!.*({_HAND}|{_FINGERS}))[\w.]+\.pos$")
    return _joined(motors) if 5 <= len(motors) <= 7 else None


def guess_command(recording: Recording, key: str, measured: Guess | None) -> dict[str, str]:
    """LeRobot's action, where its motors have the names of those that were measured."""
    state, action = (recording.numbers.get(name) for name in ("observation.state", "action"))
    if not (state and action and measured and measured.values.startswith("observation.state[")):
        return {}
    motors = list(state.labels) == list(action.labels) and all(
        label.endswith(".pos") for label in action.labels or [""]
    )
    return {key: measured.values.replace("observation.state", "action")} if motors else {}


def guess_cameras(recording: Recording) -> dict[str, tuple[str | None, str]]:
    """Each depth column with the colour column of its camera, by a name for that camera."""
    depths = [name for name, images in recording.images.items() if images.is_depth]
    depths = [name for name in depths if "depth" in name.lower()] or depths
    colours = [name for name, images in recording.images.items() if not images.is_depth]
    cameras: dict[str, tuple[str | None, str]] = {}
    for depth in depths:
        camera = _camera_name(depth)
        alike = [name for name in colours if _camera_name(name) == camera]
        if len(colours) == len(depths) == 1 and "" in (camera, _camera_name(colours[0])):
            alike = colours
        camera = camera or "front"
        cameras[f"{camera}_{len(cameras)}" if camera in cameras else camera] = (_only(alike), depth)
    return cameras


def guess_calibration(recording: Recording, depth: str, kind: str, *counts: int) -> Guess | None:
    """The column of a camera's intrinsics or extrinsics, as `kind` says."""
    return _only(
        Guess(name, series.values)
        for name, series in recording.numbers.items()
        if kind in name.lower() and series.values.shape[1] in counts
        if not re.search("(?i)colou?r|rgb", name)  # the depth camera's may differ
        if _camera_name(re.sub(f"(?i){kind}s?", "", name)) == _camera_name(depth)
    )


def _camera_name(column: str) -> str:
    common = (
        "observations?|obs|images?|img|rgb|colou?r|depths?|frames?|png|jpe?g|tiff?|npy|raw|rect|"
        "aligned|to|registered|compressed(depth)?"
    )
    words = re.split(r"[\W_]+", column)
    return "_".join(word for word in words if not re.fullmatch(f"(?i){common}|", word))


def _columns(recording: Recording, pattern: str, *counts: int) -> list[Guess]:
    """Those of several numbers, and rows of single ones that are numbered, as in q1 to q6."""
    found = {name: Guess(name, series.values) for name, series in recording.numbers.items()}
    numbered = defaultdict[str, dict[int, Guess | None]](dict)
    for label, guess in _labelled(recording):
        if parts := re.fullmatch(r"(.*?)[._ ]?([0-9]+)([._ ]?pos[a-z]*)?", label):
            numbered[parts[1]][int(parts[2])] = guess
    for name, members in numbered.items():
        if joined := _joined([members.get(n) for n in range(min(members), max(members) + 1)]):
            found.setdefault(name, joined)
    return [
        guess
        for name, guess in found.items()
        if guess.numbers.shape[1] in counts and _is_state(name) and re.search(pattern, name.lower())
    ]


def _scalars(recording: Recording, pattern: str) -> list[Guess]:
    return [guess for label, guess in _labelled(recording) if re.search(pattern, label)]


def _labelled(recording: Recording) -> list[tuple[str, Guess]]:
    """Single numbers with their names: columns of one, and labelled places in longer ones."""
    found = []
    for name, series in recording.numbers.items():
        if (count := series.values.shape[1]) == 1:
            found.append((name, Guess(name, series.values)))
        elif len(series.labels) == count:
            for place, label in enumerate(series.labels):
                # An axis alone says nothing of whose it is.
                label = f"{name}.{label}" if len(label) == 1 and "state" not in name else label
                found.append((label, Guess(f"{name}[{place}]", series.values[:, [place]])))
    return [
        (label.lower(), guess) for label, guess in found if _is_state(f"{guess.values} {label}")
    ]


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
    rows = min(len(part.numbers) for part in known)
    return Guess(names, np.hstack([part.numbers[:rows] for part in known]), format_)
