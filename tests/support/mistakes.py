"""Observations as people get them wrong, each with words that its message must hold."""

import numpy as np
from scipy.spatial.transform import Rotation


def camera(key, change):
    def apply(seen):
        views = {
            name: view | {key: change(np.array(view[key]))}
            for name, view in seen["cameras"].items()
        }
        return seen | {"cameras": views}

    return apply


def state(key, change):
    return lambda seen: seen | {key: change(np.array(seen[key]))}


def turned(axis, degrees):
    turn = Rotation.from_euler(axis, degrees, degrees=True)
    return state(
        "gripper_pose",
        lambda pose: np.r_[pose[:3], (Rotation.from_quat(pose[3:]) * turn).as_quat()],
    )


def wxyz(pose):
    return pose[[0, 1, 2, 6, 3, 4, 5]]


def along_rays(seen):
    (view,) = seen["cameras"].values()
    v, u = np.indices(view["depth"].shape)
    rays = np.stack([u, v, 1 + 0 * u], -1) @ np.linalg.inv(view["intrinsics"]).T
    return camera("depth", lambda depth: depth * np.linalg.norm(rays, axis=-1))(seen)


def tool_offset(metres):
    def moved(pose):
        return np.r_[pose[:3] + Rotation.from_quat(pose[3:]).apply([0, 0, metres]), pose[3:]]

    return state("gripper_pose", moved)


POSE = "camera_to_world"
BODY_AXES = np.array([[0, -1, 0, 0], [0, 0, -1, 0], [1, 0, 0, 0], [0, 0, 0, 1]])
MILLIMETRES = np.array([[1, 1, 1, 1000]] * 3 + [[1] * 4])

REFUSED = {
    "no depth": (camera("depth", np.zeros_like), "no depth readings"),
    "depth x 10": (camera("depth", lambda d: 10 * d), "depth is 10 times"),
    "depth x 4": (camera("depth", lambda d: 4 * d), "depth is 4 times"),
    "depth / 10": (camera("depth", lambda d: d / 10), "depth is 0.1 times"),
    "depth / 1000": (camera("depth", lambda d: d / 1000), "depth is 0.001 times"),
    "depth from 0 to 1": (camera("depth", lambda d: d / 4.5), "depth is 0.222 times"),
    "inverted": (camera(POSE, np.linalg.inv), "inverted"),
    "OpenGL": (camera(POSE, lambda m: m * [1, -1, -1, 1]), "OpenGL's axes"),
    "ROS": (camera(POSE, lambda m: m @ BODY_AXES), "body axes"),
    "camera in mm": (camera(POSE, lambda m: m * MILLIMETRES), "millimetres"),
    "upside down": (camera("depth", np.flipud), "upside down"),
    "other size": (camera("intrinsics", lambda k: k * [[2], [2], [1]]), "another image size"),
    "base wxyz": (state("base_pose", wxyz), "base_pose has its quaternion"),
    "gripper in mm": (state("gripper_pose", lambda p: p * ([1000] * 3 + [1] * 4)), "in metres"),
    "gripper_open 850": (state("gripper_open", lambda _: 850), "raw reading"),
    "fingers in mm": (state("finger_positions", lambda f: 1000 * f), "in metres"),
}
UNPROVEN_ON_THE_TABLETOP = {
    "gripper wxyz": (state("gripper_pose", wxyz), "gripper_pose has its"),
    "gripper backwards": (turned("x", 180), "gripper_pose has its"),
}
OF_THE_ARM = {
    "six joints": (state("joint_positions", lambda q: q[:6]), "6 values"),
    "degrees": (state("joint_positions", np.degrees), "degrees"),
    "joints reversed": (state("joint_positions", np.flip), "start at the wrist"),
}
FAULTS = {
    "depth along rays": (along_rays, "along each ray"),
    "gripper_open 0.56": (state("gripper_open", lambda _: 0.56), "neither 0 nor 1"),
    "camera 6 cm high": (
        camera(POSE, lambda m: m + 0.06 * np.eye(4)[2, :, None] * [0, 0, 0, 1]),
        "height of 0.058",
    ),
    "rgb from 0 to 1": (camera("rgb", lambda rgb: rgb // 255), "only black"),
    "camera 20 cm high": (
        camera(POSE, lambda m: m + 0.2 * np.eye(4)[2, :, None] * [0, 0, 0, 1]),
        "no table near",
    ),
    "fingers as an angle": (state("finger_positions", lambda _: np.full(2, 0.8)), "an angle"),
    "whole width": (state("finger_positions", lambda f: 2 * f), "not the whole width"),
    "flange": (tool_offset(-0.11), "end 0.11 m beyond"),
    "tool too long": (tool_offset(0.06), "end 0.06 m short"),
    "gripper across": (turned("z", 90), "fingers opening along x"),
}
