"""Scenes of upright boxes on a table, drawn by exact ray casting, for the tests of the decision."""

import numpy as np

from agents.config import load_config
from maniegs.geometry.depth import pixel_rays
from maniegs.geometry.poses import matrix_to_pose, rigid_matrix
from maniegs.geometry.registration import yaw_matrix
from maniegs.perception.perception import Perception
from maniegs.scene.scene import Scene

CONFIG = load_config("tiny", ["scene.cameras=[near,far]", "scene.table_height=0", "scene.white=0"])
MIDDLE, RED, BLUE = np.array([0.5, 0, 0]), (200, 20, 20), (20, 20, 200)
_INTRINSICS = np.array([[260, 0, 79.5], [0, 260, 79.5], [0, 0, 1]])


def box(*half, at=(0, 0), colour=RED):
    """It stands on the table, `at` from the middle."""
    centre = MIDDLE + np.array([*at, half[2]])
    return centre - half, centre + half, colour


def surface(boxes):
    """Points 2 mm apart on their sides and tops."""
    points = []
    for low, high, _ in boxes:
        axes = (np.arange(a, b + 1e-6, 0.002) for a, b in zip(low, high, strict=True))
        grid = np.stack(np.meshgrid(*axes), -1).reshape(-1, 3)
        outer = ((grid < low + 1e-3) | (grid > high - 1e-3))[:, :2].any(1)
        points.append(grid[(outer | (grid[:, 2] > high[2] - 1e-3)) & (grid[:, 2] > 0.006)])
    return np.concatenate(points)


def pose(at=(0, 0), height=0.1, yaw_deg=0):
    """Pointing down."""
    rotation = yaw_matrix(np.radians(yaw_deg)) @ np.diag([1.0, -1, -1])
    return rigid_matrix(rotation, MIDDLE + np.array([*at, height]))


def observation_of(boxes, gripper=None, is_open=True, opening=0.04):
    return {
        "cameras": {"near": _view(boxes, 1), "far": _view(boxes, -1)},
        "gripper_pose": matrix_to_pose(pose(height=0.6) if gripper is None else gripper),
        "base_pose": np.array([0.0, 0, 0, 0, 0, 0, 1]),
        "gripper_open": float(is_open),
        "finger_positions": np.full(2, opening),
        "instruction": "take it",
    }


def scene_of(boxes, **state):
    return Scene(observation_of(boxes, **state), Perception(CONFIG.scene))


def _view(boxes, side):
    eye = MIDDLE + np.array([0.35 * side, 0.25 * side, 0.8])
    forward = (MIDDLE - eye) / np.linalg.norm(MIDDLE - eye)
    right = np.cross(forward, [0, 0, 1])
    right /= np.linalg.norm(right)
    axes = np.column_stack([right, np.cross(forward, right), forward])
    rays = pixel_rays(_INTRINSICS, 160, 160) @ axes.T
    depth, rgb = -eye[2] / rays[..., 2], np.full((160, 160, 3), 128, np.uint8)
    for low, high, colour in boxes:
        ends = np.stack([low - eye, high - eye])[:, None, None] / rays
        entry, leave = ends.min(0).max(-1), ends.max(0).min(-1)
        hit = (entry < leave) & (entry < depth)
        depth[hit], rgb[hit] = entry[hit], colour
    return {
        "rgb": rgb,
        "depth": depth.astype(np.float32),
        "intrinsics": _INTRINSICS,
        "camera_to_world": rigid_matrix(axes, eye),
    }
