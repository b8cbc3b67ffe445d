"""From the observation's world, which is arbitrary, into the frame of the robot's base."""

import numpy as np
import torch

from maniegs.base.arrays import Array
from maniegs.data.observation import Observation, View
from maniegs.geometry.camera import Camera
from maniegs.geometry.poses import pose_to_matrix
from maniegs.geometry.rigid import Pose


def world_to_base(observation: Observation) -> Array:
    return np.linalg.inv(pose_to_matrix(observation["base_pose"]))


def gripper_in_base(observation: Observation) -> Array:
    return world_to_base(observation) @ pose_to_matrix(observation["gripper_pose"])


def camera_in_base(view: View, observation: Observation) -> Camera:
    camera_to_base = world_to_base(observation) @ view["camera_to_world"]
    return Camera(np.array(view["intrinsics"]), camera_to_base, *view["depth"].shape)


def pose_in_base(pose: Array, base_pose: Array) -> Pose:
    matrix = np.linalg.inv(pose_to_matrix(base_pose)) @ pose_to_matrix(pose)
    return Pose.from_matrix(torch.tensor(matrix, dtype=torch.float32))
