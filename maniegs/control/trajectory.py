"""A policy's path, checked and slowed before the arm takes it."""

from dataclasses import dataclass

import numpy as np

from maniegs.base.arrays import Array
from maniegs.control.driver import Driver
from maniegs.control.stopping import Stop
from maniegs.data.paths import (
    PATH_OPENING,
    PATH_POSE,
    PATH_POSITION,
    PATH_TIME,
    path_at,
    subdivided,
)
from maniegs.evaluation.policies import Envelope
from maniegs.geometry.poses import matrix_to_pose, pose_to_matrix, transform_points, turn_between
from maniegs.robots.chain import ChainArm
from maniegs.robots.reach import Walk

_TURN_A_METRE, _JOINT_A_METRE = 6.0, 6.0  # radians a second, for a speed of one metre a second
_SLACK = 0.002  # metres beyond the workspace


@dataclass(frozen=True, eq=False)
class Trajectory:
    path: Array  # [N, 9]
    joints: Array | None  # [N, J]

    @property
    def seconds(self) -> float:
        return float(self.path[-1, PATH_TIME])

    def at(self, time: float) -> tuple[Array, Array | None, float]:
        """The pose [4, 4], the joints and the opening."""
        row, times = path_at(self.path, np.array([time]))[0], self.path[:, PATH_TIME]
        joints = (
            None
            if self.joints is None
            else np.array([np.interp(time, times, j) for j in self.joints.T])
        )
        return pose_to_matrix(row[PATH_POSE]), joints, float(row[PATH_OPENING])

    def metres_after(self, time: float) -> float:
        """The farthest that it still goes from where it is then."""
        later = self.path[self.path[:, PATH_TIME] >= time, PATH_POSITION]
        return float(np.linalg.norm(later - self.at(time)[0][:3, 3], axis=1).max(initial=0))


def prepared(path: Array, driver: Driver, envelope: Envelope, speed: float) -> Trajectory:
    """Raises `Stop` if any part of it leaves the workspace or the joints' limits."""
    rows, now, arm = subdivided(path), driver.latest, driver.setup.arm
    poses = np.array([pose_to_matrix(row[PATH_POSE]) for row in rows])
    places = transform_points(np.linalg.inv(now.base), rows[:, PATH_POSITION])
    # A gripper that starts outside may come in.
    low, high = np.minimum(envelope.low, places[0]), np.maximum(envelope.high, places[0])
    if (beyond := np.maximum(low - places, places - high).max()) > _SLACK:
        raise Stop("outside_workspace", f"the path leaves the workspace by {1000 * beyond:.0f} mm")

    joints = None
    if arm and now.joints is not None:
        to_base = np.linalg.inv(now.base)
        walk = _walked(arm, now.joints, to_base @ now.pose, to_base @ poses)
        joints, poses = np.tile(now.joints, (len(poses), 1)), now.base @ walk.poses
        joints[:, : len(arm.driven)] = walk.joints
        rows[:, PATH_POSE] = [matrix_to_pose(pose) for pose in poses]
    needed = [
        np.linalg.norm(np.diff(poses[:, :3, 3], axis=0), axis=1),
        np.array([*map(turn_between, poses, poses[1:])]) / _TURN_A_METRE,
        *([] if joints is None else [np.abs(np.diff(joints, axis=0)).max(1) / _JOINT_A_METRE]),
    ]
    seconds = np.maximum(np.diff(rows[:, PATH_TIME]), np.max(needed, 0, initial=0) / speed)
    rows[:, PATH_TIME] = np.cumsum([0, *seconds])
    return Trajectory(rows, joints)


def _walked(arm: ChainArm, joints: Array, gripper: Array, poses: Array) -> Walk:
    walk = arm.walk(joints, gripper, poses)
    if len(failed := np.flatnonzero(walk.failures)):
        joint = arm.joint_at_limit(walk.joints[failed[0]])
        cause = f"the joint of {joint} is at its limit" if joint else "it is out of the arm's reach"
        raise Stop("out_of_reach", f"the path cannot be followed: {cause}")
    return walk
