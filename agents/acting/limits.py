"""Keeping an action within the workspace and the arm's reach, and clear of a released object."""

from dataclasses import replace

import numpy as np
import torch

from agents.config import AgentConfig
from agents.network.heads.prediction import Action
from maniegs.base.arrays import Array
from maniegs.geometry.poses import rigid_matrix
from maniegs.geometry.rigid import Pose
from maniegs.perception.frame import Frame


def bounds(config: AgentConfig) -> tuple[Array, Array]:
    """The lowest and highest corner of the positions that a policy may choose."""
    low, high = np.array(config.scene.workspace, dtype=np.float32)
    if config.scene.table_height is not None:
        low[2] = max(low[2], config.scene.table_height + config.policy.clearance)
    return low, high


def limited(action: Action, frame: Frame, config: AgentConfig) -> Action:
    """Within the limits that need no arm."""
    if config.policy.withdraw_straight:
        action = straightened(action, frame)
    position = action.pose.position.clamp(*map(torch.from_numpy, bounds(config)))
    return replace(action, pose=replace(action.pose, position=position))


def reachable(action: Action, gripper: Pose, joints: Array | None, config: AgentConfig) -> Array:
    """The action's pose [4, 4], or the nearest one that the arm can take from `joints`."""
    now, target = (
        rigid_matrix(p.rotation.numpy(), p.position.numpy()) for p in (gripper, action.pose)
    )
    if config.policy.keep_in_reach and joints is not None and len(joints):
        target = config.scene.robot_arm.within_reach(joints, now, target)
        target[:3, 3] = target[:3, 3].clip(*bounds(config))
    return target


def straightened(action: Action, frame: Frame) -> Action:
    """A withdrawal from around an object, put on the gripper's axis. Other actions are kept.

    The fingers clear a cube by less than the policy's sideways error, and would push it along.
    """
    gripper, (opened, half_width) = frame.gripper, frame.grip
    around_one = frame.has_object_near(gripper.position, half_width)
    travel = (action.pose.position - gripper.position) @ gripper.rotation
    backwards = -travel[2] > 1.5 * travel[:2].norm()
    if not (opened and action.flags[0] and around_one and backwards):
        return action
    position = gripper.position + travel[2] * gripper.rotation[:, 2]
    return replace(action, pose=replace(gripper, position=position))
