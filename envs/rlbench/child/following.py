"""Taking RLBench's arm along a path, by inverse kinematics and the joints' own controllers."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from math import ceil
from typing import Any

import numpy as np
from pyrep.errors import IKError

from maniegs.base.arrays import Array
from maniegs.data.paths import PATH_OPENING, PATH_POSITION, PATH_QUATERNION, PATH_TIME, ticks_of

_FINGER_SPEED = 0.04  # metres a second, as RLBench's expert works them
_SAME_OPENING = 0.05
_LEAP = 0.6  # radians of a joint in one step: the solver has found another posture
_AT_REST, _SETTLING_STEPS = 0.05, 10  # radians a second


class Follower:
    """For one episode."""

    def __init__(self, scene: Any) -> None:
        self._scene, self._arm, self._gripper = scene, scene.robot.arm, scene.robot.gripper
        self.opening = 1.0  # that the fingers were last told to take

    def follow(self, path: Array, until_done: bool) -> bool | None:
        """Whether the task was solved on the way. None, with no motion, if the arm cannot go it."""
        period = self._scene.pyrep.get_simulation_timestep()
        ticks = ticks_of(path, period)
        if (postures := self._postures(ticks)) is None:
            return None
        # The fingers have one speed, so they are told at once where a leg takes them.
        legs = np.searchsorted(path[:, PATH_TIME], ticks[:, PATH_TIME] - period / 2)
        openings = path[legs.clip(max=len(path) - 1), PATH_OPENING]
        solved = False
        for _ in self._steps(postures, openings, period):
            self._scene.step()
            solved |= bool(self._scene.task.success()[0])
            if solved and not until_done:
                break
        return solved

    def _postures(self, ticks: Array) -> Array | None:
        """The present one, and one for each tick."""
        arm = self._arm
        with _imagined(arm):
            postures = [arm.get_joint_positions()]
            for tick in ticks:
                position, quaternion = tick[PATH_POSITION].tolist(), tick[PATH_QUATERNION].tolist()
                try:
                    postures.append(arm.solve_ik_via_jacobian(position, quaternion=quaternion))
                except IKError:
                    return None
                arm.set_joint_positions(postures[-1])
        return np.array(postures) if np.abs(np.diff(postures, axis=0)).max() < _LEAP else None

    def _steps(self, postures: Array, openings: Array, period: float) -> Iterator[None]:
        """Gives the arm and the fingers their targets before each step of the physics."""
        fastest = period * np.array(self._arm.get_joint_upper_velocity_limits())
        fingers: Iterator[bool] = iter(())
        for (before, after), opening in zip(pairwise(postures), openings, strict=True):
            if abs(opening - self.opening) > _SAME_OPENING:
                fingers = self._actuation(opening)
            count = max(1, ceil(np.max(np.abs(after - before) / fastest) - 0.1))
            for posture in np.linspace(before, after, count + 1)[1:]:
                self._arm.set_joint_target_positions(posture.tolist())
                next(fingers, None)
                yield
        for _ in fingers:
            yield
        for _ in range(_SETTLING_STEPS):
            if np.abs(self._arm.get_joint_velocities()).max() < _AT_REST:
                break
            yield

    def _actuation(self, opening: float) -> Iterator[bool]:
        """RLBench's fingers hold nothing by friction: what they close on is attached to them."""
        closing, self.opening = opening < self.opening, opening
        if not closing:
            self._gripper.release()
        while not self._gripper.actuate(opening, _FINGER_SPEED):
            yield True
        if closing:
            for thing in self._scene.task.get_graspable_objects():
                self._gripper.grasp(thing)


def tip_poses(arm: Any, postures: Iterable[list[float]]) -> Array:
    """Where each would put the gripper, if nothing held it back."""
    poses = []
    with _imagined(arm):
        for posture in postures:
            arm.set_joint_positions(posture)
            poses.append(arm.get_tip().get_pose())
    return np.array(poses, dtype=np.float64)


@contextmanager
def _imagined(arm: Any) -> Iterator[None]:
    """Postures that are set and taken back between two steps never reach the physics."""
    posture, targets = arm.get_joint_positions(), arm.get_joint_target_positions()
    try:
        yield
    finally:
        arm.set_joint_positions(posture)
        arm.set_joint_target_positions(targets)
