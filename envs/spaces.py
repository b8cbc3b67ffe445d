"""The observation and action that every environment shares, as Gymnasium spaces."""

import string
from collections.abc import Sequence

import numpy as np
from gymnasium.spaces import Box, Dict, Text

from maniegs.base.arrays import Array

_TARGET_LOW, _TARGET_HIGH = (-0.275, -0.655, 0.752), (0.775, 0.655, 1.752)  # RLBench's
_FAR = 10.0  # metres


def action_space() -> Box:
    low, high = [*_TARGET_LOW, -1, -1, -1, -1, 0, 0], [*_TARGET_HIGH, 1, 1, 1, 1, 1, 1]
    return Box(np.array(low), np.array(high), dtype=np.float64)


def is_nine_numbers(action: Array) -> bool:
    return bool(action.shape == (9,) and np.isfinite(action).all())


def observation_space(cameras: Sequence[str], size: tuple[int, int], joints: int = 0) -> Dict:
    view = Dict(
        rgb=Box(0, 255, (*size, 3), np.uint8),
        depth=Box(0, _FAR, size, np.float32),
        intrinsics=_within(10 * max(size), 3, 3),
        camera_to_world=_within(_FAR, 4, 4),
    )
    space = Dict(
        cameras=Dict(dict.fromkeys(cameras, view)),
        gripper_pose=_within(_FAR, 7),
        base_pose=_within(_FAR, 7),
        gripper_open=Box(0, 1, (), np.float64),
        finger_positions=_within(0.1, 2),
        instruction=Text(1000, charset=string.printable),
    )
    if joints:
        space["joint_positions"] = _within(2 * np.pi, joints)
    return space


def _within(bound: float, *shape: int) -> Box:
    return Box(-bound, bound, shape, np.float64)
