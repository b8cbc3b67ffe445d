"""Which pixels show the table, the arm, the hand and the objects, from geometry alone."""

from enum import IntEnum

import numpy as np

from maniegs.data.observation import Observation, View
from maniegs.geometry.depth import unproject
from maniegs.geometry.kinematics import on_arm
from maniegs.geometry.poses import Array, pose_to_matrix, transform_points
from maniegs.world_model.config import SceneConfig

_TEXTURE_SIGMAS = 4.0
_MAD_TO_SIGMA = 1.4826
_ONE_SIGMA_BELOW = 0.1587  # of a normal distribution
_NEAR_TABLE = 0.03  # metres


class Part(IntEnum):
    """`HAND` and `OBJECT` are the foreground, which the world model is judged on."""

    NO_READING = 0
    SURROUNDINGS = 1  # the table, and all outside the workspace
    ARM = 2
    HAND = 3
    OBJECT = 4


def world_to_base(observation: Observation) -> Array:
    return np.linalg.inv(pose_to_matrix(observation["base_pose"]))


def label_pixels(view: View, observation: Observation, config: SceneConfig) -> Array:
    """The `Part` of each pixel [H, W]."""
    to_base = world_to_base(observation)
    in_camera = unproject(view["depth"], view["intrinsics"]).reshape(-1, 3)
    points = transform_points(to_base @ view["camera_to_world"], in_camera)
    parts = np.where(np.isnan(points[:, 0]), Part.NO_READING, Part.SURROUNDINGS).astype(np.uint8)

    inside = _in_box(points, config.workspace_low, config.workspace_high)
    noise = _table_noise(points[inside, 2] - config.table_height)
    margin = max(config.table_margin, config.table_sigmas * noise)
    raised = points[:, 2] > config.table_height + margin
    parts[inside & raised] = Part.OBJECT
    flat = np.flatnonzero(inside & ~raised)
    colours = view["rgb"].reshape(-1, 3)[flat] / 255
    parts[flat[_stands_out(colours, config.table_contrast)]] = Part.OBJECT

    if (joints := observation.get("joint_positions")) is not None:
        near = np.flatnonzero(raised | (parts == Part.OBJECT))
        parts[near[on_arm(points[near], config.arm, joints)]] = Part.ARM
    base_to_gripper = np.linalg.inv(to_base @ pose_to_matrix(observation["gripper_pose"]))
    in_gripper = transform_points(base_to_gripper, points)
    parts[raised & _in_box(in_gripper, config.hand_low, config.hand_high)] = Part.HAND
    if config.finger_low and config.finger_high:
        in_gripper[:, 1] = np.abs(in_gripper[:, 1]) - np.mean(observation["finger_positions"])
        parts[raised & _in_box(in_gripper, config.finger_low, config.finger_high)] = Part.HAND
    return parts.reshape(view["depth"].shape)


def _in_box(points: Array, low: list[float], high: list[float]) -> Array:
    x, y, z = ((along >= a) & (along <= b) for along, a, b in zip(points.T, low, high, strict=True))
    return x & y & z


def _table_noise(heights: Array) -> float:
    """The spread of the table's measured height, from its lower side: objects only lie above."""
    near = heights[np.abs(heights) < _NEAR_TABLE]
    if not len(near):
        return 0.0
    low, middle = np.quantile(near, [_ONE_SIGMA_BELOW, 0.5])
    return float(min(middle, 0) - low)


def _stands_out(colours: Array, contrast: float) -> Array:
    """Which colours at table height are not the table's, which most of them are taken to be.

    Grain and shading mostly change the brightness, so its allowance grows with their spread.
    """
    if not len(colours):
        return np.zeros(0, dtype=bool)
    deviations = colours - np.median(colours, axis=0)
    brightness = deviations.mean(-1)
    spread = _MAD_TO_SIGMA * np.median(np.abs(brightness))
    tint = np.linalg.norm(deviations - brightness[:, None], axis=-1)
    return (tint > contrast) | (np.abs(brightness) > contrast + _TEXTURE_SIGMAS * spread)
