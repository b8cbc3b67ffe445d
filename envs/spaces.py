"""The observation and action that every environment shares, as Gymnasium spaces."""

import string
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Dict, Text

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError
from maniegs.data.observation import check_numbers
from maniegs.data.paths import check_path

_TARGET_LOW, _TARGET_HIGH = (-0.275, -0.655, 0.752), (0.775, 0.655, 1.752)  # RLBench's
_FAR, _PRESS = 10.0, 0.02  # metres; a path may end so far inside the table


def action_space(low: Sequence[float] = _TARGET_LOW, high: Sequence[float] = _TARGET_HIGH) -> Box:
    """For positions between these corners."""
    bounds = np.array([[*low, -1, -1, -1, -1, 0, 0], [*high, 1, 1, 1, 1, 1, 1]])
    return Box(bounds[0], bounds[1], dtype=np.float64)


def read_command(command: Any, space: Box) -> tuple[Array, Array | None]:
    """What `step` is given: an action, or the pair of an action and its path."""
    action, path = command if isinstance(command, tuple) and len(command) == 2 else (command, None)
    check_numbers("step", "the action", action, (9,))
    action = np.array(action, dtype=np.float64)
    if abs(np.linalg.norm(action[3:7]) - 1) > 1e-3:
        raise InputError("step: the action's quaternion must have a length of 1")
    press = 0 if path is None else _PRESS
    if ((action[:3] < space.low[:3] - press) | (action[:3] > space.high[:3] + press)).any():
        raise InputError("step: the action's position is outside the workspace")
    return action, None if path is None else check_path("step", path, action)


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
