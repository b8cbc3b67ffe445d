"""Values that are out of range, whatever the rest of the observation says."""

from collections.abc import Iterator, Sequence

import numpy as np

from maniegs.base.errors import InputError
from maniegs.data.observation import Observation, finger_opening
from maniegs.geometry.depth import has_reading
from maniegs.perception.base_frame import gripper_in_base
from maniegs.perception.checks.conflict import Conflict
from maniegs.perception.config import SceneConfig
from maniegs.robots.kinematics import Link

_FARTHEST_GRIPPER = 10.0  # metres from the base
_WIDEST_FINGER = 0.15  # metres from the middle
TOUCHING = 0.002  # metres
_BLACK = 4  # of 255
_FEWEST_READINGS = 0.01  # of an image's pixels


def state_conflicts(
    observation: Observation, config: SceneConfig | None, source: str
) -> Iterator[Conflict]:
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
        text = f"gripper_open is {opened:.2g}, and neither 0 nor 1"
        yield Conflict(text, f"{meaning}, whatever it holds")

    opening = finger_opening(observation)
    meaning = "give each finger's distance from the middle, in metres"
    if opening > 1:
        raise InputError(f"{source}: finger_positions are {opening:g} m; {meaning}")
    if opening > max(_WIDEST_FINGER, config.hand_high[1] if config else 0):
        yield Conflict(f"finger_positions are {opening:.2g} m, like an angle", meaning)
    if config and config.gripper.finger and opened > 0.9 and opening < TOUCHING:
        yield Conflict(
            "gripper_open is 1 while the fingers touch",
            "1 means open. If they are not measured, set scene.finger_low and _high to null",
        )

    if (joints := observation.get("joint_positions")) is not None and len(joints):
        if np.abs(joints).max() > 4 * np.pi:  # as a joint without limits may
            text = "joint_positions go beyond two turns, like degrees"
            yield Conflict(text, "give them in radians", is_fault=False)
        if config is not None and _lacks_a_joint(config.arm, len(joints)):
            raise InputError(
                f"{source}: joint_positions has {len(joints)} values, too few for scene.arm; give "
                "one for every joint, or describe your own arm in scene.arm"
            )


def image_conflicts(observation: Observation, source: str) -> Iterator[Conflict]:
    """Cameras that show nothing. One that works is enough to act."""
    cameras, failures = observation["cameras"], {}
    for name, view in cameras.items():
        if view["rgb"][::4, ::4].max() < _BLACK:
            failures[name] = "shows only black", "rgb must go from 0 to 255, not from 0 to 1"
    blind = [n for n, v in cameras.items() if has_reading(v["depth"]).mean() < _FEWEST_READINGS]
    for name in blind:
        cure = "check that its depth stream has started, and that the scene is within its range"
        failures[name] = "has almost no depth readings", cure
        if len(blind) == len(cameras):
            raise InputError(f"{source}: camera '{name}' {'; '.join(failures[name])}")
    for name, (text, cure) in failures.items():
        yield Conflict(f"camera '{name}' {text}", cure, is_fault=len(failures) == len(cameras))


def _lacks_a_joint(arm: Sequence[object], values: int) -> bool:
    """Rows with no value are fixed, like a flange. But only a joint has a new axis mid-chain."""
    rest = arm[values:-1]
    return bool(rest and isinstance(rest[0], Link) and rest[0].alpha_deg)
