"""The robot's state along an RLBench demo, stored or live."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from maniegs.base.arrays import Array
from maniegs.data.keyframes.selection import looks_dense, select_keyframes
from maniegs.data.rlbench.keyframes import find_keyframes

BASE_POSE = (-0.269, -0.008, 0.752, 0.0, 0.0, 0.0, 1.0)  # RLBench does not store it
_FPS = 20  # nor this


def robot_state(frames: Sequence[Any], source: str = "demo") -> dict[str, Any]:
    """An `Episode`'s keyframes and state, from RLBench's observations."""
    if len(frames) < 2:
        raise ValueError(f"it needs at least two frames, not {len(frames)}")

    def has(name: str) -> bool:
        return all(getattr(frame, name, None) is not None for frame in frames)

    def series(name: str) -> Array:
        if not has(name):
            raise ValueError(f"it was recorded without {name}")
        return np.array([getattr(frame, name) for frame in frames], dtype=np.float64)

    poses, fingers = series("gripper_pose"), series("gripper_joint_positions")
    is_open = series("gripper_open").reshape(len(frames))
    binary = np.isin(is_open, (0, 1)).all()
    # A real robot's recording may lack what the simulator's rule needs.
    if binary and has("joint_velocities"):
        keyframes = find_keyframes(is_open, series("joint_velocities"))
    elif binary and not looks_dense(poses):
        keyframes = list(range(1, len(frames)))
    else:
        keyframes, is_open = select_keyframes(source, poses, fingers, is_open, _FPS)

    # A frame's flag belongs to the motion under way, and frame 0's to the previous demo.
    flags = np.array([float(getattr(frame, "ignore_collisions", 0) or 0) for frame in frames])
    return {
        "keyframes": keyframes,
        "base_pose": np.array(BASE_POSE),
        "gripper_pose": poses,
        "times": np.arange(len(frames)) / _FPS,
        "gripper_open": is_open,
        "finger_positions": fingers,
        "ignore_collisions": flags[np.maximum(np.arange(len(frames)) - 1, 1)],
        "joint_positions": series("joint_positions") if has("joint_positions") else None,
    }
