"""The keyframe rule of PerAct and ManiGaussian, and our two additions to it."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from maniegs.base.arrays import Array

_STOPPED_SPEED = 0.1  # radians a second, for every joint
_PAUSE = 4  # frames after a stop in which no other counts
_BOW, _SHORTEST_LEG = 0.012, 0.03  # metres


def find_keyframes(gripper_open: Array, joint_velocities: Array) -> list[int]:
    """The frames where the gripper changes or the arm stops, and the last one."""
    last = len(gripper_open) - 1
    speeds = np.abs(joint_velocities).max(1)
    keyframes: list[int] = []
    latest_stop = -_PAUSE - 1
    for frame in range(last + 1):
        # Frames 0 and 1 look back at the demo's end, as in the published protocol.
        nearby = np.take(gripper_open, range(frame - 2, frame + 2), mode="wrap")
        steady = frame < last - 1 and (nearby == gripper_open[frame]).all()
        stopped = steady and speeds[frame] <= _STOPPED_SPEED and frame - latest_stop > _PAUSE
        if stopped:
            latest_stop = frame
        if frame and (stopped or frame == last or gripper_open[frame] != gripper_open[frame - 1]):
            keyframes.append(frame)
    if keyframes[-2:-1] == [last - 1]:
        del keyframes[-2]
    return keyframes


def with_solving_moves(
    keyframes: list[int], gripper_open: Array, solved: Sequence[bool]
) -> list[int]:
    """A move that solves the task gets a keyframe of its own, before the fingers open or close.

    RLBench stops the arm as soon as the task is solved, but works the fingers before it counts
    the success. As one action, the two would drop the object on the way.
    """
    changes = [frame for frame in keyframes if gripper_open[frame] != gripper_open[frame - 1]]
    return sorted({*keyframes, *(frame - 1 for frame in changes if solved[frame - 1])})


def bows(positions: Array) -> bool:
    """Whether a straight motion between the ends of this path [N, 3] would stray from it."""
    offsets = positions - positions[0]
    along = (offsets @ offsets[-1] / max(offsets[-1] @ offsets[-1], 1e-12)).clip(0, 1)
    return bool(np.linalg.norm(offsets - along[:, None] * offsets[-1], axis=1).max() > _BOW)


def with_bends(keyframes: list[int], bends: Sequence[int], positions: Array) -> list[int]:
    """A curve gets keyframes along it: pulled straight, a hinged lid slips from the fingers."""

    def leg(bend: int) -> float:
        following = min((frame for frame in keyframes if frame >= bend), default=bend)
        return float(np.linalg.norm(positions[following] - positions[bend]))

    return sorted({*keyframes, *(bend for bend in bends if leg(bend) > _SHORTEST_LEG)})


def may_become_keyframe(gripper_open: Array, joint_velocities: Array) -> bool:
    """Whether the newest frame of a demo under way can be a keyframe without being its last."""
    frame, current = len(gripper_open) - 1, gripper_open[-1]
    if current == gripper_open[-2] and np.abs(joint_velocities[-1]).max() > _STOPPED_SPEED:
        return False
    velocities = np.pad(joint_velocities, ((0, 5), (0, 0)), constant_values=1)
    endings = ([current] * 3 + list(last_two) for last_two in product((0, 1), repeat=2))
    return any(frame in find_keyframes(np.append(gripper_open, end), velocities) for end in endings)
