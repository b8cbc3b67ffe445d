"""Taking RLBench's arm along a path, by inverse kinematics and the joints' own controllers."""

from collections.abc import Iterator
from itertools import pairwise
from math import ceil
from typing import Any

import numpy as np

from envs.rlbench.child.kinematics import Kinematics
from maniegs.base.arrays import Array
from maniegs.data.paths import PATH_OPENING, PATH_POSE, PATH_TIME, ticks_of

_FINGER_SPEED = 0.04  # metres a second, as RLBench's expert works them
WIDE_OPEN, _SAME_OPENING = 0.95, 0.05
_LEAP = 0.6  # radians of a joint in one step: the solver has found another posture
_AT_REST, _SETTLING_STEPS = 0.05, 10  # radians a second


class Follower:
    """For one episode, from its start."""

    def __init__(self, scene: Any) -> None:
        self._scene, self._arm, self._gripper = scene, scene.robot.arm, scene.robot.gripper
        self._kinematics = Kinematics(self._arm)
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
        postures = [np.array(self._arm.get_joint_positions())]
        for pose in ticks[:, PATH_POSE]:
            posture = self._kinematics.posture(pose, postures[-1])
            if posture is None or np.abs(posture - postures[-1]).max() > _LEAP:
                return None
            postures.append(posture)
        return np.array(postures)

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
        # After a motion that was cut short, PyRep would take fingers at rest for blocked ones.
        joints = len(self._gripper.joints)
        self._gripper._prev_positions, self._gripper._prev_vels = [None] * joints, [None] * joints
        if not closing:
            self._gripper.release()
        while not self._gripper.actuate(opening, _FINGER_SPEED):
            yield True
        if closing:
            for thing in self._scene.task.get_graspable_objects():
                self._gripper.grasp(thing)
