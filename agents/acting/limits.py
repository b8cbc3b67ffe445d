"""Keeping an action within the workspace, above the table and within the arm's reach."""

import numpy as np

from agents.config import AgentConfig
from agents.network.heads.prediction import Action
from maniegs.base.arrays import Array
from maniegs.geometry.poses import rigid_matrix
from maniegs.geometry.rigid import Pose


def bounds(config: AgentConfig) -> tuple[Array, Array]:
    """The lowest and highest corner of the positions that a policy may choose."""
    low, high = np.array(config.scene.workspace, dtype=np.float32)
    low[2] = max(low[2], config.scene.table_height + config.policy.clearance)
    return low, high


def reachable(action: Action, gripper: Pose, joints: Array | None, config: AgentConfig) -> Array:
    """The action's pose [4, 4], or the nearest one that the arm can take from `joints`."""
    now, target = (
        rigid_matrix(p.rotation.numpy(), p.position.numpy()) for p in (gripper, action.pose)
    )
    if config.policy.keep_in_reach and joints is not None and len(joints):
        target = config.scene.robot_arm.within_reach(joints, now, target)
        target[:3, 3] = target[:3, 3].clip(*bounds(config))
    return target
