"""An episode's moves, as results hold them: each action, and where the gripper then was."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from maniegs.base.errors import InputError

if TYPE_CHECKING:  # `report` starts without the simulators' libraries
    from maniegs.data.episode import Episode
    from maniegs.evaluation.rollout import Rollout

Move = dict[str, Any]

_DECIMALS = 5
_MAX_MAGNITUDE = 1e9  # so that no distance overflows
_SHAPES = {"action": 9, "reached": 7, "finger_gap_m": None, "from_demo_m": None}


def moves_of(rollout: "Rollout", demo: "Episode | None") -> list[Move]:
    """`demo` must be of the same scene."""
    moves = [
        {
            "action": _rounded(action),
            "reached": _rounded(after["gripper_pose"]),
            "finger_gap_m": _rounded([sum(after["finger_positions"])])[0],
            "from_demo_m": None if demo is None else _from_demo(action[:3], demo),
            "followed_path": followed,
        }
        for action, after, followed in zip(
            rollout.actions, rollout.observations[1:], rollout.followed, strict=True
        )
    ]
    if moves and rollout.info["end"] == "simulator_fault":  # it has repeated an old observation
        moves[-1] |= {"reached": None, "finger_gap_m": None}
    return moves


def check_moves(source: str, moves: list[Any]) -> None:
    for step, move in enumerate(moves, 1):
        for key, count in _SHAPES.items():
            value = move.get(key) if isinstance(move, dict) else None
            if value is None and key != "action":
                continue
            values: Any = value if count else [value]
            fits = isinstance(values, list) and len(values) == (count or 1)
            if not (fits and all(map(_is_number, values))):
                needed = f"{count} numbers" if count else "a number"
                raise InputError(f"{source}: '{key}' of move {step} must be {needed}")


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and abs(value) <= _MAX_MAGNITUDE


def _from_demo(position: Iterable[float], demo: "Episode") -> float:
    """To the nearest keyframe, since a policy need not take the demo's steps one for one."""
    nearest = min(math.dist(position, pose[:3]) for pose in demo.gripper_pose[demo.keyframes])
    return _rounded([nearest])[0]


def _rounded(values: Iterable[float]) -> list[float]:
    """A wild policy or exploding physics must not leave results that cannot be read."""
    return [
        round(float(value), _DECIMALS)
        if abs(value) < _MAX_MAGNITUDE
        else math.copysign(_MAX_MAGNITUDE, value)
        for value in values
    ]
