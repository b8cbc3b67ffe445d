"""How the held thing lies in the hand, so that it is the thing that is placed, and not the hand."""

import numpy as np

from agents.task_model.landmark import Landmark
from maniegs.base.arrays import Array
from maniegs.geometry.poses import transform_points, yaw_between
from maniegs.geometry.registration import placement_matrix
from maniegs.scene.locating import FINE, thinned
from maniegs.scene.scene import Scene

_FEWEST_INLIERS = 20
_GAIN = 1.3  # of the inliers, by which a pose must beat the expected one
_EXPLAINED = 0.4  # of the seen points near the thing


def pose_in_hand(landmark: Landmark, scene: Scene, grasp: Array, expected: Array) -> Array:
    """The landmark's pose [4, 4] in the gripper's frame; the `expected` one unless it is refuted.

    The load is put back where the hand took it, at the pose `grasp`, and is upright there.
    """
    points, there = transform_points(grasp, scene.load), grasp @ expected
    start = np.append(there[:3, 3], yaw_between(np.eye(3), there[:3, :3])[0])
    if len(points := thinned(points[landmark.field.is_near(points, start)])) < _FEWEST_INLIERS:
        return expected
    found = landmark.registered(points, start, start[2])
    before, after = (landmark.field.overlap(points, each, FINE) for each in (start, found))
    if after < max(_GAIN * before, _FEWEST_INLIERS, _EXPLAINED * len(points)):
        return expected
    return np.linalg.inv(grasp) @ placement_matrix(found)
