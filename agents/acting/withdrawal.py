"""Backing open fingers away from an object without brushing it."""

from dataclasses import replace

from agents.network.heads.prediction import Action
from maniegs.perception.frame import Frame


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
