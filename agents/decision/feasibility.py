"""What the robot can do: within the workspace and its reach, and clear of other objects."""

import numpy as np

from agents.config import AgentConfig
from agents.templates.fit import Fit
from maniegs.base.arrays import Array
from maniegs.geometry.poses import rigid_matrix
from maniegs.scene.scene import Scene

_APPROACH = 0.1  # metres before open fingers
_BLOCKING = 6  # sparse points


def blocked_share(fit: Fit, pose: Array, scene: Scene) -> float:
    """From 0 to 1: how surely open fingers meet something else, if they go ahead from `pose`."""
    if not scene.hand.is_open:
        return 0.0
    points, gripper = scene.standing.sparse, scene.perception.config.gripper
    met = points[gripper.before_fingers(points, pose, scene.hand.opening, _APPROACH)]
    return min(1.0, np.sum(~fit.template.field.is_near(met, fit.placement)) / _BLOCKING)


def nearest_feasible(pose: Array, scene: Scene, config: AgentConfig) -> Array:
    """Within the workspace, above the table, and where the arm's joints can take the gripper."""
    low, high = np.array(config.scene.workspace)
    if config.scene.table_height is not None:
        low[2] = max(low[2], config.scene.table_height + config.policy.clearance)

    def inside(target: Array) -> Array:
        return rigid_matrix(target[:3, :3], target[:3, 3].clip(low, high))

    joints = scene.observation.get("joint_positions")
    if config.policy.keep_in_reach and joints is not None and len(joints):
        pose = config.scene.robot_arm.within_reach(joints, scene.hand.pose, inside(pose))
    return inside(pose)


def straightened(pose: Array, scene: Scene) -> Array:
    """A withdrawal from around an object, put on the gripper's axis. Other poses are kept.

    The fingers clear a cube by less than the policy's sideways error, and would push it along.
    """
    hand = scene.hand
    travel = hand.local(pose[:3, 3])
    around_one = np.linalg.norm(scene.standing.sparse - hand.tip, axis=1) < hand.opening
    if not (hand.is_open and around_one.any() and -travel[2] > 1.5 * np.hypot(*travel[:2])):
        return pose
    return rigid_matrix(hand.pose[:3, :3], hand.tip + travel[2] * hand.pose[:3, 2])
