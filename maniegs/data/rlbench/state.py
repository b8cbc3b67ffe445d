"""The robot's state along an RLBench demo, stored or live."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from maniegs.base.arrays import Array
from maniegs.data.rlbench.keyframes import find_keyframes

BASE_POSE = (-0.269, -0.008, 0.752, 0.0, 0.0, 0.0, 1.0)  # RLBench does not store it


def robot_state(frames: Sequence[Any]) -> dict[str, Any]:
    """An `Episode`'s keyframes and state, from RLBench's observations."""
    if len(frames) < 2:
        raise ValueError(f"it needs at least two frames, not {len(frames)}")

    def series(name: str) -> Array:
        if any(getattr(frame, name, None) is None for frame in frames):
            raise ValueError(f"it was recorded without {name}")
        return np.array([getattr(frame, name) for frame in frames], dtype=np.float64)

    # A frame's flag belongs to the motion under way, and frame 0's to the previous demo.
    flags = np.array([float(getattr(frame, "ignore_collisions", 0)) for frame in frames])
    return {
        "keyframes": find_keyframes(series("gripper_open"), series("joint_velocities")),
        "base_pose": np.array(BASE_POSE),
        "gripper_pose": series("gripper_pose"),
        "gripper_open": series("gripper_open"),
        "finger_positions": series("gripper_joint_positions"),
        "ignore_collisions": flags[np.maximum(np.arange(len(frames)) - 1, 1)],
        "joint_positions": series("joint_positions"),
    }
