"""What an environment or a recording shows the agent, and what the agent answers."""

from collections.abc import Collection, Mapping
from operator import length_hint
from pathlib import Path
from typing import NotRequired, TypedDict

import numpy as np

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError, reading
from maniegs.base.limits import check_limit
from maniegs.geometry.depth import has_reading

# An action is a target pose in the world, then these two flags.
ACTION_POSE, ACTION_OPEN, ACTION_IGNORE_COLLISIONS = slice(0, 7), 7, 8

_FARTHEST_MEDIAN = 100.0  # metres. In millimetres, even a wrist camera's depth is more


class View(TypedDict):
    """One RGB-D image, in OpenCV's camera conventions."""

    rgb: Array  # uint8 [H, W, 3]
    depth: Array  # [H, W], metres along +z; 0 or not finite where there is no reading
    intrinsics: Array  # [3, 3]
    camera_to_world: Array  # [4, 4]


class Observation(TypedDict):
    """Poses are x, y, z, qx, qy, qz, qw in the world, whose frame is arbitrary."""

    cameras: dict[str, View]
    gripper_pose: Array  # of the fingertips; +z is the direction of approach
    base_pose: Array  # +z points up
    gripper_open: float  # 0 or 1
    finger_positions: Array  # [2], metres
    joint_positions: NotRequired[Array]  # radians; absent where there is no arm
    instruction: str


def check_dict(source: Path | str, content: object, keys: Collection[str] = ()) -> None:
    if not isinstance(content, Mapping):
        from_gymnasium = isinstance(content, tuple) and content and isinstance(content[0], Mapping)
        hint = "; of what env.reset or env.step returns, give the first" if from_gymnasium else ""
        raise InputError(f"{source}: must be a dict, not {type(content).__name__}{hint}")
    if missing := sorted(set(keys) - content.keys()):
        raise InputError(f"{source}: lacks {', '.join(missing)}")


def finger_opening(observation: Observation) -> float:
    """How far a finger is from the middle. Some robots count one finger's way as negative."""
    return float(np.mean(np.abs(observation["finger_positions"])))


def is_open(observation: Observation) -> bool:
    """A gripper may report any value from 0 to 1, and counts as the nearer of the two."""
    return bool(observation["gripper_open"] > 0.5)


def holding_action(observation: Observation) -> Array:
    """The action that leaves the robot as it is. Fingers that are partly open may hold a thing."""
    return np.array([*observation["gripper_pose"], observation["gripper_open"] > 0.9, 0], float)


def check_numbers(source: Path | str, name: str, values: object, shape: tuple[int, ...]) -> None:
    with reading(source, name, ValueError, TypeError, RuntimeError):  # ragged, or on a GPU
        array = np.asarray(values)
    if array.shape != shape:
        raise InputError(f"{source}: {name} has shape {list(array.shape)}, expected {list(shape)}")
    if array.dtype.kind not in "biuf" or not np.isfinite(array).all():
        raise InputError(f"{source}: {name} holds values that are not finite numbers")


def check_poses(source: Path | str, name: str, poses: Array, count: tuple[int, ...] = ()) -> None:
    check_numbers(source, name, poses, (*count, 7))
    if not np.allclose(np.linalg.norm(np.asarray(poses)[..., 3:], axis=-1), 1, atol=1e-2):
        raise InputError(f"{source}: {name} does not end in a unit quaternion (qx, qy, qz, qw)")


def check_instruction(source: Path | str, instruction: str) -> None:
    if not isinstance(instruction, str) or not instruction.strip():
        raise InputError(f"{source}: the instruction must be a sentence, not {instruction!r:.40}")
    check_limit(source, len(instruction), "characters of instruction")


def check_view(source: Path | str, view: View) -> None:
    check_dict(source, view, View.__required_keys__)
    rgb, depth = view["rgb"], view["depth"]
    if not (isinstance(rgb, np.ndarray) and isinstance(depth, np.ndarray)):
        raise InputError(f"{source}: rgb and depth must be NumPy arrays")
    if depth.ndim != 2 or not depth.size or rgb.shape != (*depth.shape, 3) or rgb.dtype != np.uint8:
        raise InputError(
            f"{source}: expected uint8 rgb [H, W, 3] and depth [H, W], "
            f"not {rgb.dtype} {list(rgb.shape)} and {list(depth.shape)}"
        )
    if depth.dtype.kind != "f":
        raise InputError(f"{source}: depth is {depth.dtype}; give it as floating-point metres")
    check_limit(source, max(depth.shape), "pixels a side")
    check_numbers(source, "intrinsics", view["intrinsics"], (3, 3))
    check_numbers(source, "camera_to_world", view["camera_to_world"], (4, 4))
    if (np.diagonal(view["intrinsics"]) <= 0).any():
        raise InputError(f"{source}: focal lengths must be positive, as in OpenCV")
    if np.abs(np.tril(view["intrinsics"], -1)).max() > 1e-6:
        raise InputError(f"{source}: intrinsics must have the principal point in their last column")
    rotation = np.asarray(view["camera_to_world"])[:3, :3]
    if not np.allclose(rotation @ rotation.T, np.eye(3), atol=1e-2) or np.linalg.det(rotation) < 0:
        raise InputError(f"{source}: camera_to_world is not a rigid motion")


def check_metres(source: Path | str, view: View) -> None:
    some = view["depth"].ravel()[:: view["depth"].size // 10_000 + 1]
    readings = some[has_reading(some)]
    if readings.size and (median := np.median(readings)) > _FARTHEST_MEDIAN:
        raise InputError(
            f"{source}: the median depth is {median:.0f}, so it seems not to be in metres; "
            "divide millimetres by 1000"
        )


def image_faults(view: View) -> list[str]:
    """The marks of a renderer or sensor that has failed in silence."""
    readings = view["depth"][has_reading(view["depth"])]
    faults = {
        "has a blank image": not np.ptp(view["rgb"], axis=(0, 1)).any(),
        "has flat or empty depth": not readings.size or not np.ptp(readings),
    }
    return [fault for fault, found in faults.items() if found]


def check_observation(
    observation: Observation, cameras: list[str] | None, source: str = "observation"
) -> None:
    """Refuse an observation that a policy on these `cameras` cannot act on. None means all."""
    check_dict(source, observation, Observation.__required_keys__)
    check_dict(f"{source}, cameras", observation["cameras"])
    for name in observation["cameras"] if cameras is None else cameras:
        if name not in observation["cameras"]:
            given = ", ".join(map(str, observation["cameras"])) or "none"
            raise InputError(f"{source}: the policy needs camera '{name}'. Cameras given: {given}")
        check_view(f"{source}, camera '{name}'", observation["cameras"][name])
        check_metres(f"{source}, camera '{name}'", observation["cameras"][name])
    check_poses(source, "gripper_pose", observation["gripper_pose"])
    check_poses(source, "base_pose", observation["base_pose"])
    check_numbers(source, "gripper_open", observation["gripper_open"], ())
    check_numbers(source, "finger_positions", observation["finger_positions"], (2,))
    if (joints := observation.get("joint_positions")) is not None:
        check_numbers(source, "joint_positions", joints, (length_hint(joints, 1),))
    check_instruction(source, observation["instruction"])
