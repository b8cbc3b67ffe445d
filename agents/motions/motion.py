"""One step of one demo: the way that the gripper was told to take, and where it met things."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from agents.motions.clearance import Clearance, distances_along
from agents.templates.steps import scenes_of
from agents.templates.template import request_in
from maniegs.base.arrays import Array
from maniegs.data.episode import Episode
from maniegs.data.paths import PATH_POSE, PATH_POSITION, moved_path, recorded_path
from maniegs.geometry.poses import matrix_to_pose, pose_to_matrix
from maniegs.perception.perception import Perception

_PRESS = 0.002  # metres by which an arm falls short of its command, when it presses
_DECIMALS = 4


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

    def raised(self, metres: float) -> "Motion":
        up = np.array([0, 0, metres, 0, 0, 0, 0])
        return replace(self, path=self.path + np.pad(up, 1), reached=self.reached + up)

    def as_json(self) -> dict[str, Any]:
        arrays = {name: getattr(self, name).round(_DECIMALS) for name in ("path", "reached")}
        own = {name: getattr(self, name) for name in self.__dataclass_fields__}
        return own | {name: values.tolist() for name, values in arrays.items()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Motion":
        arrays: dict[str, Any] = {n: np.array(stored[n], float) for n in ("path", "reached")}
        return cls(**stored | arrays)


def learn_motions(demos: Sequence[Episode], perception: Perception) -> Iterator[Motion]:
    """Of demos that were all given the same request."""
    requests = sorted({request_in(each) for demo in demos for each in demo.instructions})
    for number, demo in enumerate(demos):
        scenes = scenes_of(demo, perception)
        to_base = np.linalg.inv(pose_to_matrix(demo.base_pose))
        for scene, (start, end) in zip(scenes, pairwise(demo.stops), strict=True):
            path = moved_path(to_base, recorded_path(demo, start, end))
            leaving, arriving = Clearance(scene).contact_lengths(path)
            opens, reached = bool(demo.gripper_open[end] > 0.5), demo.gripper_pose[end]
            pushes = arriving and not (opens or scene.hand.is_open or scene.hand.is_holding)
            if pushes and demo.commanded is None:
                path[-1, PATH_POSITION] += _PRESS * _last_heading(path)
            reached = matrix_to_pose(to_base @ pose_to_matrix(reached))
            fingers, is_last = (scene.hand.is_open, opens), end == demo.keyframes[-1]
            yield Motion(requests, number, *fingers, path, reached, leaving, arriving, is_last)


def _last_heading(path: Array) -> Array:
    gone = distances_along(path)
    before = max(0, int(np.searchsorted(gone, gone[-1] - 5 * _PRESS)) - 1)
    travel = path[-1, PATH_POSITION] - path[before, PATH_POSITION]
    return travel / max(float(np.linalg.norm(travel)), 5 * _PRESS)
