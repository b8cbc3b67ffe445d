"""Whether the joints, the gripper's pose and the depth put the robot in the same place."""

import numpy as np

from maniegs.base.arrays import Array
from maniegs.geometry.box import Box
from maniegs.geometry.poses import transform_points
from maniegs.perception.checks.conflict import Conflict, Verdicts
from maniegs.perception.checks.sight import Sight

_OFF_AXIS, _OFF_AXIS_DEG = 0.05, 12  # of the fingertips, from the last link's axis
_SAME = 0.01  # metres
_BEHIND = 0.06  # metres by which depth may miss a point of the robot
# Points that any hand fills, as shares of the sides of its box.
_PROBES = {
    "hand": [(0.5, 0.5, along) for along in (0.35, 0.5, 0.65, 0.8)],
    "hand's width": [(0.5, side, 0.75) for side in (0.16, 0.84)],
}


def joints_conflict(tool: Array, hand: Box) -> Conflict | None:
    """`tool` is the gripper's pose in the last link's frame. It should lie on an axis of that link.

    Makers differ in which: a UR's flange points along x, and a Kinova's last link along -z.
    """
    nearest = np.abs(tool[:3, 2]).argmax()
    axis = np.sign(tool[nearest, 2]) * np.eye(3)[nearest]
    aside, along = np.linalg.norm(np.cross(axis, tool[:3, 3])), axis @ tool[:3, 3]
    degrees = np.degrees(np.arccos(min(axis @ tool[:3, 2], 1)))
    if np.linalg.norm(tool[:3, 3]) < _SAME and np.abs(tool[:3, 2]).max() > 0.98:
        return None  # the arm ends at the fingertips, and only names its axes otherwise
    if aside > _OFF_AXIS or degrees > _OFF_AXIS_DEG or not -_SAME < along < 0.2 - hand.low[2]:
        return Conflict(
            f"the joints do not put the gripper where gripper_pose says: it is {aside:.2f} m and "
            f"{degrees:.0f} degrees off the last link's axis, and {along:.2f} m along it",
            "check the joints' order, and that scene.arm is yours and ends in line with the tool",
        )
    if _SAME < along < -0.4 * (hand.low[2] + hand.high[2]):
        return Conflict(
            f"gripper_pose lies only {along:.2f} m beyond the last link, with no room for the hand",
            "give the pose of the fingertips, and not that of the flange",
        )
    return None


def robot_verdicts(sight: Sight, gripper: Array, hand: Box, links: Array) -> Verdicts:
    """`links` are poses [L, 4, 4]. Conflicts are slight, as any object may pass for the hand."""
    low, high = np.array(hand)
    probes = {
        part: transform_points(gripper, low + (high - low) * at) for part, at in _PROBES.items()
    }
    probes["arm"] = np.unique(links[:, :3, 3].round(3), axis=0)
    verdicts: Verdicts = {}
    for part, points in probes.items():
        gaps = sight.gaps(points)
        through = (gaps > _BEHIND).sum()
        if through >= 2 and through > len(gaps) / 2:
            source = "joint_positions put" if part == "arm" else "gripper_pose puts"
            verdicts[part] = Conflict(
                f"sees empty space where {source} the {part}",
                "check that, camera_to_world, and that the image was taken at the same time",
                slight=True,
            )
        elif (np.abs(gaps) < 2 * _BEHIND).sum() >= 2 and not through:
            verdicts[part] = None
    return verdicts
