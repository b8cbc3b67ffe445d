"""From the robot's state at every frame to the frames that actions lead to."""

from itertools import pairwise
from numbers import Real

import numpy as np

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError
from maniegs.data.keyframes.grips import Grip, find_grips
from maniegs.data.keyframes.path import GripperPath

_NARROWEST_GRIPPER = 0.04  # metres between open fingers
_TOUCHING = 0.005  # metres between shut fingers
_WIDE_OPEN = 0.9  # of `gripper_open`
_LAG_SECONDS = 0.5  # from a command to the fingers' motion
_IN_PLACE = 0.005  # metres
_NEAR = 0.025  # metres: a stop so near the next keyframe is a correction on the way to it
_FASTEST = 2.0  # metres a second, kept up for half of a recording
_MANY_STEPS, _SHORT_STEP = 15, 0.025  # metres


def select_keyframes(
    source: str, poses: Array, fingers: Array, gripper_open: Array | None, fps: float
) -> tuple[list[int], Array]:
    """The keyframes, and whether the gripper is open (0 or 1) at every frame.

    Takes `poses` [T, 7], `fingers` [T, 2] and, if it was recorded, `gripper_open` [T].
    """
    if not (isinstance(fps, Real) and 0 < float(fps) < np.inf):
        raise InputError(f"{source}: fps must be a positive number, not {fps!r}")
    if (step := _usual_step(poses)) * fps > _FASTEST:
        raise InputError(
            f"{source}: the gripper moves by {step:.3g} a frame, too far for metres at {fps:g} "
            "frames a second. Check the unit and the rate. If these observations are keyframes "
            "already, leave fps out"
        )
    path, width = GripperPath(poses, fps), np.abs(fingers).sum(1)
    grips = _grips(width, gripper_open, fps)
    if grips:
        starts_open = not grips[0].opens
    elif gripper_open is not None:
        starts_open = bool(np.median(gripper_open) > _WIDE_OPEN)
    else:
        starts_open = bool(np.median(width) > _TOUCHING)
    changes = [_keyframe_of(grip, path) for grip in grips]
    flips = np.searchsorted(changes, np.arange(len(poses)), side="right")
    return _keyframes(path, changes, len(poses) - 1), (flips + starts_open) % 2.0


def looks_dense(poses: Array) -> bool:
    """Whether these poses [T, 7] lie too close together to be keyframes."""
    return len(poses) > _MANY_STEPS and _usual_step(poses) < _SHORT_STEP


def _usual_step(poses: Array) -> float:
    return float(np.median(np.linalg.norm(np.diff(poses[:, :3], axis=0), axis=1)))


def _grips(width: Array, gripper_open: Array | None, fps: float) -> list[Grip]:
    """The fingers decide, as a command runs ahead of them. A suction cup has only its command.

    So has a grasp of something nearly as wide as the open hand, in which the fingers barely move.
    """
    measured = find_grips(width, fps, _NARROWEST_GRIPPER)
    reported = [] if gripper_open is None else find_grips(gripper_open, fps, 1)
    if not measured:
        return reported
    grips, lag = list(measured), _LAG_SECONDS * fps
    for closing, opening in pairwise([*reported, None]):
        if closing and not closing.opens:
            last = opening.end if opening else len(width)
            earlier = [grip for grip in measured if grip.start <= last]
            is_open = earlier[-1].opens if earlier else not measured[0].opens
            if is_open and not any(
                closing.start < grip.end and grip.start < last + lag for grip in measured
            ):
                grips += [closing, opening] if opening else [closing]
    return sorted(grips, key=lambda grip: grip.start)


def _keyframe_of(grip: Grip, path: GripperPath) -> int:
    """An object is held once the fingers have closed, but let go as soon as they part.

    So a release is the frame with the widest fingers at the place where they began to open.
    """
    if not grip.opens:
        return grip.end
    frames = range(grip.start + 1, grip.end + 1)
    return max(
        (f for f in frames if path.distance(grip.start, f) < _IN_PLACE), default=grip.start + 1
    )


def _keyframes(path: GripperPath, changes: list[int], last: int) -> list[int]:
    fixed = {0, *changes}
    # Whatever the recording holds after the last real motion is left out.
    if not (changes and _adds_nothing(path, changes[-1], last)):
        fixed.add(last)
    frames = sorted(fixed | {stop for stop in path.stops() if stop < max(fixed)})
    frames = sorted(
        frames + [corner for pair in pairwise(frames) for corner in path.corners(*pair)]
    )
    kept = [0]
    for frame, following in pairwise(frames[1:]):
        near = min(path.distance(frame, kept[-1]), path.distance(frame, following)) < _NEAR
        if frame in fixed or not (near and path.is_straight(kept[-1], following, _IN_PLACE)):
            kept.append(frame)
    return [int(frame) for frame in (*kept[1:], frames[-1])]


def _adds_nothing(path: GripperPath, first: int, last: int) -> bool:
    return path.distance(first, last) < 2 * _IN_PLACE and path.is_straight(first, last)
