"""One step of one demo: the way that the gripper was told to take, and where it met things."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.spatial.transform import Rotation

from agents.motions.clearance import Clearance
from maniegs.base.arrays import Array
from maniegs.data.episode import Episode
from maniegs.data.paths import (
    PATH_POSE,
    PATH_POSITION,
    PATH_QUATERNION,
    coordinates_of,
    distances_along,
    moved_path,
    recorded_path,
    subdivided,
)
from maniegs.geometry.poses import matrix_to_pose, pose_to_matrix
from maniegs.scene.scene import Scene

FLIP = np.diag([-1.0, -1, 1, 1])  # half a turn about the gripper's approach

_PRESS = 0.002  # metres further: a demo's press may only just have been enough


@dataclass(frozen=True, eq=False)
class Motion:
    """In the base's frame."""

    requests: list[str]  # as `request_in` has them
    demo: int
    was_open: bool
    opens: bool
    path: Array  # [N, 9]
    reached: Array  # [7], in the end: a press lies between this and the path's last pose
    # Metres of the path before its longest stretch that touches nothing, and after that.
    leaving: float
    arriving: float
    is_last: bool = False  # of its demo

    @cached_property
    def ends(self) -> Array:
        """The poses [2, 4, 4] that the gripper had."""
        return np.array([pose_to_matrix(self.path[0, PATH_POSE]), pose_to_matrix(self.reached)])

    @cached_property
    def rows(self) -> Array:
        """Its path, subdivided."""
        return subdivided(self.path)

    @cached_property
    def progress(self) -> Array:
        """The distances along its `rows`, made to rise even where the gripper waits."""
        return distances_along(self.rows) + 1e-9 * np.arange(len(self.rows))

    @cached_property
    def offsets(self) -> Array:
        """The `coordinates_of` of its `rows`, from the pose that it reached."""
        points = coordinates_of(np.vstack([self.rows[:, PATH_POSE], self.reached]))
        return points[:-1] - points[-1]

    @property
    def fingers(self) -> tuple[bool, bool]:
        return self.was_open, self.opens

    @property
    def grips(self) -> bool:
        """Whether it closes or opens the fingers."""
        return self.was_open != self.opens

    def flipped(self) -> "Motion":
        """With the fingers swapped."""
        path, reached = self.path.copy(), self.reached.copy()
        for quaternions in (path[:, PATH_QUATERNION], reached[None, 3:]):
            quaternions[:] = (
                Rotation.from_quat(quaternions) * Rotation.from_matrix(FLIP[:3, :3])
            ).as_quat()
        return replace(self, path=path, reached=reached)

    def raised(self, metres: float) -> "Motion":
        up = np.array([0, 0, metres, 0, 0, 0, 0])
        return replace(self, path=self.path + np.pad(up, 1), reached=self.reached + up)


def motion_between(
    demo: Episode, start: int, end: int, scene: Scene, holds: bool, is_last: bool
) -> Motion:
    """From the frame `start`, which shows the `scene`."""
    to_base = np.linalg.inv(pose_to_matrix(demo.base_pose))
    path = moved_path(to_base, recorded_path(demo, start, end))
    leaving, arriving = Clearance(scene).contact_lengths(path)
    opens, hand = bool(demo.gripper_open[end] > 0.5), scene.hand
    if arriving and not (opens or hand.is_open or holds):
        path[-1, PATH_POSITION] += _PRESS * _last_heading(path)
    reached = matrix_to_pose(to_base @ pose_to_matrix(demo.gripper_pose[end]))
    return Motion([], 0, hand.is_open, opens, path, reached, leaving, arriving, is_last)


def _last_heading(path: Array) -> Array:
    gone = distances_along(path)
    before = max(0, int(np.searchsorted(gone, gone[-1] - 5 * _PRESS)) - 1)
    travel = path[-1, PATH_POSITION] - path[before, PATH_POSITION]
    return travel / max(float(np.linalg.norm(travel)), 5 * _PRESS)
