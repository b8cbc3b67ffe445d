"""Values that are out of range, whatever the rest of the observation says."""

from collections.abc import Iterator, Sequence

import numpy as np

from maniegs.base.errors import InputError
from maniegs.data.observation import Observation, finger_opening
from maniegs.perception.base_frame import gripper_in_base
from maniegs.perception.config import SceneConfig
from maniegs.robots.kinematics import Link

_FARTHEST_GRIPPER = 10.0  # metres from the base
_WIDEST_FINGER = 0.15  # metres from the middle
_OF_HAND = 0.6  # of its half width, which a finger can travel
_TOUCHING = 0.002  # metres
_BLACK = 4  # of 255


def doubtful_values(
    observation: Observation, config: SceneConfig | None, source: str
) -> Iterator[str]:
    """Raises `InputError` for a value that cannot be right."""
    if (reach := np.linalg.norm(gripper_in_base(observation)[:3, 3])) > _FARTHEST_GRIPPER:
        raise InputError(
            f"{source}: gripper_pose lies {reach:.0f} m from base_pose; give both in metres"
        )

    opened = float(observation["gripper_open"])
    meaning = "give 1 if the gripper was last told to open, and 0 if it was told to close"
    if abs(opened) > 1.5:
        raise InputError(f"{source}: gripper_open is {opened:g}, like a raw reading; {meaning}")
    if min(abs(opened), abs(opened - 1)) > 0.1:
        yield f"gripper_open is {opened:.2g}, and neither 0 nor 1; {meaning}, whatever it holds"

    opening = finger_opening(observation)
    meaning = "give each finger's distance from the middle, in metres"
    has_fingers = config is not None and config.gripper.finger is not None
    if opening > 1:
        raise InputError(f"{source}: finger_positions are {opening:g} m; {meaning}")
    if opening > (_OF_HAND * config.hand_high[1] if config and has_fingers else _WIDEST_FINGER):
        yield f"finger_positions are {opening:.2g} m, like an angle or the whole width; {meaning}"
    if has_fingers and opened > 0.9 and opening < _TOUCHING:
        yield "gripper_open is 1 while the fingers touch; 1 means open, and 0 closed"

    if (joints := observation.get("joint_positions")) is not None and len(joints):
        if np.abs(joints).max() > 4 * np.pi:
            yield "joint_positions go beyond two turns, like degrees; give them in radians"
        if config is not None and _lacks_a_joint(config.arm, len(joints)):
            raise InputError(
                f"{source}: joint_positions has {len(joints)} values, too few for scene.arm; give "
                "one for every joint, or describe your own arm in scene.arm"
            )

    for name, view in observation["cameras"].items():
        if view["rgb"][::4, ::4].max() < _BLACK:
            yield f"camera '{name}' shows only black; rgb must go from 0 to 255, not from 0 to 1"


def _lacks_a_joint(arm: Sequence[object], values: int) -> bool:
    """Rows with no value are fixed, like a flange. But only a joint has a new axis mid-chain."""
    rest = arm[values:-1]
    return bool(rest and isinstance(rest[0], Link) and rest[0].alpha_deg)
