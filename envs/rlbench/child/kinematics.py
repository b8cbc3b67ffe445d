"""The arm's kinematics without a load. The simulator's own bend with it, and so hide a press."""

from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from maniegs.base.arrays import Array
from maniegs.geometry.poses import matrix_to_pose, pose_to_matrix

_ROUNDS, _DAMPING = 30, 1e-4
_SOLVED, _NEAR = 1e-5, 2e-3  # metres of error
_LEVER = 0.2  # metres that a radian counts as
_CENTRING = 0.01  # radians a step, at most, by which the elbow shuns the joints' limits


class Kinematics:
    def __init__(self, arm: Any) -> None:
        """The arm must be at rest, and touch nothing."""
        frames = np.array([joint.get_matrix() for joint in arm.joints])
        self._axes, self._anchors = frames[:, :3, 2], frames[:, :3, 3]
        self._rest, self._tip = np.array(arm.get_joint_positions()), arm.get_tip().get_matrix()
        self._low, spans = np.transpose(arm.get_joint_intervals()[1])
        self._high = self._low + spans

    def pose(self, posture: Array) -> Array:
        return matrix_to_pose(self._motions(posture)[-1] @ self._tip)

    def posture(self, pose: Array, start: Array) -> Array | None:
        """Near `start`, by damped least squares. None if the joints' limits keep it from `pose`."""
        target, posture = pose_to_matrix(pose), start
        offsets = (2 * start - self._low - self._high) / (self._high - self._low)
        drift = -_CENTRING * offsets**5
        for _ in range(_ROUNDS):
            motions = self._motions(posture)
            tip = motions[-1] @ self._tip
            turn = Rotation.from_matrix(target[:3, :3] @ tip[:3, :3].T).as_rotvec()
            error = np.concatenate([(target - tip)[:3, 3], _LEVER * turn])
            if np.linalg.norm(error) < _SOLVED:
                break
            axes = np.matvec(motions[:, :3, :3], self._axes)
            anchors = np.matvec(motions[:, :3, :3], self._anchors) + motions[:, :3, 3]
            slopes = np.hstack([np.cross(axes, tip[:3, 3] - anchors), _LEVER * axes]).T
            slopes *= (posture > self._low) & (posture < self._high) | (posture == start)
            weights = np.linalg.solve(
                slopes @ slopes.T + _DAMPING * np.eye(6), error - slopes @ drift
            )
            posture, drift = (
                (posture + drift + weights @ slopes).clip(self._low, self._high),
                0 * drift,
            )
        return posture if np.linalg.norm(error) < _NEAR else None

    def _motions(self, posture: Array) -> Array:
        """[J, 4, 4]: what the joints up to each have done to its link, since it was at rest."""
        motions = np.tile(np.eye(4), (len(posture), 1, 1))
        turns = Rotation.from_rotvec(self._axes * (posture - self._rest)[:, None]).as_matrix()
        motions[:, :3, :3], motions[:, :3, 3] = (
            turns,
            self._anchors - np.matvec(turns, self._anchors),
        )
        for joint in range(1, len(motions)):
            motions[joint] = motions[joint - 1] @ motions[joint]
        return motions
