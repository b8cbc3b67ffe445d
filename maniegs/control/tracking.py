"""Taking the arm along a trajectory, on a leash.

The command never leads the arm by more than the demos' did at that speed. So an arm that meets
something presses no harder than they did, and its trajectory waits for it.
"""

import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
from scipy.spatial.transform import Rotation

from maniegs.base.arrays import Array
from maniegs.control.driver import Driver, Reading
from maniegs.control.stopping import Stop
from maniegs.control.trajectory import Trajectory
from maniegs.control.watching import FrozenImages
from maniegs.data.paths import LAG_SECONDS, pose_distance
from maniegs.geometry.poses import matrix_to_pose, rigid_matrix

_STALL_SECONDS, _STARTING_SECONDS = 0.2, 0.4
_REST_SECONDS, _LONGEST_SETTLING = 0.15, 1.5
_STILL, _STILL_FINGERS = 0.005, 0.05  # metres a second, and openings a second
_LAST_BIT = 0.012  # metres: a thing may be met so much earlier than expected


@dataclass(frozen=True, eq=False)
class Tick:
    """Without the images."""

    seconds: float
    pose: Array  # [7]
    joints: Array | None
    opening: float
    commanded: Array  # [8]


@dataclass(eq=False)
class Tracker:
    driver: Driver
    period: float  # seconds
    lead: float  # metres by which the command may lead an arm that stands
    check: Callable[[], None]  # raises `Stop` if the policy is lost
    ticks: list[Tick] = field(default_factory=list)

    def __post_init__(self) -> None:
        now = self.driver.latest
        self._frozen, self._due = FrozenImages(self.period), time.monotonic()
        self._told, self._opening = now.pose, now.opening
        self._recent = deque([now], max(2, round(_REST_SECONDS / self.period) + 1))
        self._note(now)

    def follow(self, trajectory: Trajectory) -> None:
        """Returns once the arm and the fingers have come to rest."""
        at, waited, patience = 0.0, 0.0, _STARTING_SECONDS
        while at < trajectory.seconds:
            self.check()
            ahead = min(at + self.period, trajectory.seconds)
            keeps_up = self._send(*trajectory.at(ahead))
            if keeps_up or trajectory.metres_after(ahead) < _LAST_BIT:
                at = ahead
            self.look()
            moves = self._speed() > 2 * _STILL
            waited = 0 if at == ahead or moves else waited + self.period
            patience = _STALL_SECONDS if moves else patience
            if waited >= patience:
                raise Stop("stalled", "the arm is blocked, or its readings are frozen")
        for _ in range(round(_LONGEST_SETTLING / self.period)):
            self._send(*trajectory.at(at))
            if self.look() and self._is_at_rest():
                break

    def look(self) -> Reading:
        self._due = max(self._due + self.period, time.monotonic())
        time.sleep(max(0, self._due - time.monotonic()))
        self._recent.append(reading := self.driver.read())
        self._note(reading)
        self._frozen.check(reading.images)
        return reading

    def halt(self) -> None:
        """Where it is, with the grip kept. An arm at rest is left alone, or it would sag."""
        now = self.driver.latest
        if not (self._is_at_rest() and pose_distance(self._told, now.pose) < 0.9 * self.lead):
            with suppress(Stop):
                self.driver.send(now.pose, now.joints, self._opening)

    def _send(self, pose: Array, joints: Array | None, opening: float) -> bool:
        """As much of the way there as the leash allows. Returns whether that is all of it."""
        now, leash = self.driver.latest, self.lead + LAG_SECONDS * self._speed()
        share = min(1.0, leash / (pose_distance(pose, now.pose) + 1e-9))
        turn = Rotation.from_matrix(pose[:3, :3] @ now.pose[:3, :3].T) ** share
        place = now.pose[:3, 3] + share * (pose - now.pose)[:3, 3]
        self._told, self._opening = (
            rigid_matrix(turn.as_matrix() @ now.pose[:3, :3], place),
            opening,
        )
        if joints is not None and now.joints is not None:
            joints = now.joints + share * (joints - now.joints)
        self.driver.send(self._told, joints, opening)
        return share == 1

    def _speed(self) -> float:
        before, now = self._recent[-min(2, len(self._recent))], self._recent[-1]
        return pose_distance(before.pose, now.pose) / self.period

    def _is_at_rest(self) -> bool:
        first, last = self._recent[0], self._recent[-1]
        still = pose_distance(first.pose, last.pose) < _STILL * _REST_SECONDS
        return still and abs(first.opening - last.opening) < _STILL_FINGERS * _REST_SECONDS

    def _note(self, reading: Reading) -> None:
        told = np.append(matrix_to_pose(self._told), self._opening)
        seconds = len(self.ticks) * self.period
        self.ticks.append(
            Tick(seconds, matrix_to_pose(reading.pose), reading.joints, reading.opening, told)
        )
