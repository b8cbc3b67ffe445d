"""Common mistakes, each with a way to undo it. They serve to name a cause, and never to mend."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from maniegs.base.arrays import Array
from maniegs.data.observation import Observation, View
from maniegs.geometry.depth import has_reading, pixel_rays
from maniegs.geometry.poses import matrix_to_pose, pose_to_matrix, rigid_matrix
from maniegs.perception.base_frame import world_to_base

_FLIP = np.diag([1.0, -1, -1, 1])
_OPTICAL_IN_BODY = rigid_matrix(np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]]), np.zeros(3))
_Z_ALONG_X = rigid_matrix(np.array([[0, 0, 1], [0, 1, 0], [-1, 0, 0]]), np.zeros(3))
QUARTER_TURN = rigid_matrix(np.array([[0, -1, 0], [1, 0, 0], [0, 0, 1]]), np.zeros(3))
_XYZW = [0, 1, 2, 4, 5, 6, 3]


class Mistake(NamedTuple):
    text: str  # the cause, and its cure
    undone: Observation


def possible_mistakes(
    seen: Observation, cameras: list[str], table_height: float | None
) -> Iterator[Mistake]:
    """Those that all of `cameras` would share, and then those of the robot's state."""
    if cameras:
        first = seen["cameras"][cameras[0]]
        for text, change in (_of_depth(first, seen, table_height) | _of_camera(seen)).items():
            changed = {
                name: seen["cameras"][name] | change(seen["cameras"][name]) for name in cameras
            }
            yield Mistake(text, seen | {"cameras": seen["cameras"] | changed})
    for text, changes in _of_robot(seen).items():
        yield Mistake(text, seen | changes)


def _of_robot(seen: Observation) -> dict[str, Any]:
    gripper, base = (np.array(seen["gripper_pose"]), np.array(seen["base_pose"]))
    order = "; give quaternions as qx, qy, qz, qw"
    axes = "; its +z must be the direction of approach, and the fingers must open along y"

    def turned(change: Array) -> dict[str, Array]:
        return {"gripper_pose": matrix_to_pose(pose_to_matrix(gripper) @ change)}

    mistakes = {
        f"gripper_pose has its quaternion as w, x, y, z{order}": {"gripper_pose": gripper[_XYZW]},
        f"base_pose has its quaternion as w, x, y, z{order}": {"base_pose": base[_XYZW]},
        f"both poses have their quaternions as w, x, y, z{order}": {
            "gripper_pose": gripper[_XYZW],
            "base_pose": base[_XYZW],
        },
        "gripper_pose is relative to the base; give it in the same world as base_pose": {
            "gripper_pose": matrix_to_pose(pose_to_matrix(base) @ pose_to_matrix(gripper))
        },
        f"gripper_pose has its z pointing back at the arm{axes}": turned(_FLIP),
        f"gripper_pose has its fingers opening along x{axes}": turned(QUARTER_TURN),
        f"gripper_pose approaches along x{axes}": turned(_Z_ALONG_X),
        "gripper_pose has its rotation inverted; give the gripper's pose in the world": {
            "gripper_pose": gripper * [1, 1, 1, -1, -1, -1, 1]
        },
    }
    if (joints := seen.get("joint_positions")) is not None:
        mistakes |= {
            "joint_positions are in degrees; give radians": {"joint_positions": np.radians(joints)},
            "joint_positions start at the wrist; start at the base": {
                "joint_positions": np.flip(joints)
            },
        }
    return mistakes


def _of_camera(seen: Observation) -> dict[str, Callable[[View], Any]]:
    def pose(change: Callable[[Array], Array]) -> Callable[[View], Any]:
        return lambda view: {"camera_to_world": change(np.array(view["camera_to_world"]))}

    def depth(change: Callable[[Array], Array]) -> Callable[[View], Any]:
        return lambda view: {"depth": change(view["depth"])}

    opencv = "; give OpenCV's, with +z forward and +y down"
    return {
        "camera_to_world is inverted; give the camera's pose in the world": pose(np.linalg.inv),
        f"camera_to_world has OpenGL's axes{opencv}": pose(lambda m: m @ _FLIP),
        f"camera_to_world is inverted and has OpenGL's axes{opencv}": pose(
            lambda m: np.linalg.inv(m) @ _FLIP
        ),
        f"camera_to_world has ROS's body axes, with x forward{opencv}": pose(
            lambda m: m @ _OPTICAL_IN_BODY
        ),
        f"camera_to_world has +x left and +y up, as in CoppeliaSim{opencv}": pose(
            lambda m: m * [-1, -1, 1, 1]
        ),
        "camera_to_world has its rotation transposed; give it row by row": pose(
            lambda m: rigid_matrix(m[:3, :3].T, m[:3, 3])
        ),
        "camera_to_world has its translation in millimetres; give metres": pose(
            lambda m: rigid_matrix(m[:3, :3], m[:3, 3] / 1000)
        ),
        "camera_to_world has its translation in centimetres; give metres": pose(
            lambda m: rigid_matrix(m[:3, :3], m[:3, 3] / 100)
        ),
        "camera_to_world is relative to the base; give it in the same world as base_pose": pose(
            lambda m: pose_to_matrix(seen["base_pose"]) @ m
        ),
        "the image is upside down, as OpenGL reads it out; flip its rows": depth(np.flipud),
        "the image is mirrored; flip its columns": depth(np.fliplr),
        "the intrinsics are those of another image size; scale them with the image": _centred,
        "depth is the distance along each ray; give the distance along the camera's z": _along_z,
    }


def _of_depth(
    view: View, seen: Observation, table_height: float | None
) -> dict[str, Callable[[View], Any]]:
    factors = [10.0, 100.0, 0.1, 0.001]
    if table_height is not None:  # the factor that most of the rays which point down ask for
        pose = world_to_base(seen) @ view["camera_to_world"]
        falls = pixel_rays(view["intrinsics"], *view["depth"].shape) @ -pose[2, :3]
        down = has_reading(view["depth"]) & (falls > np.quantile(falls, 0.7))
        if down.any() and pose[2, 3] > table_height:
            factors = [
                float(np.median((view["depth"] * falls)[down]) / (pose[2, 3] - table_height))
            ]

    def divided(factor: float) -> Callable[[View], Any]:
        return lambda view: {"depth": view["depth"] / factor}

    return {
        f"depth is {factor:.3g} times what it should be; give it in metres": divided(factor)
        for factor in factors
        if factor > 1.5 or 0 < factor < 1 / 1.5  # nearer to 1, the table may be what is off
    }


def _centred(view: View) -> dict[str, Array]:
    """Intrinsics for this size, if they were made for one that had its middle at their centre."""
    scales = np.array(view["depth"].shape[::-1]) / np.maximum(1, 2 * view["intrinsics"][:2, 2])
    return {"intrinsics": view["intrinsics"] * np.append(scales, 1)[:, None]}


def _along_z(view: View) -> dict[str, Array]:
    rays = pixel_rays(view["intrinsics"], *view["depth"].shape)
    return {"depth": view["depth"] / np.linalg.norm(rays, axis=-1)}
