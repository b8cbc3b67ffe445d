"""Whether an observation shows a Gaussian, shows that it is not there, or cannot tell."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from maniegs.base.arrays import Array
from maniegs.geometry.box import Box
from maniegs.geometry.depth import project
from maniegs.geometry.poses import transform_points
from maniegs.perception.parts import LabelledView, Part
from maniegs.world_model.state import State

_TINT_METRES = 0.08  # the distance that a wholly different colour counts as
_IN_FRONT = 0.008  # metres
_ROBOT_DEPTH = 0.02  # metres: what touches the robot is labelled as part of it


@dataclass(frozen=True, eq=False)
class Sight:
    state: State
    views: list[LabelledView]
    workspace: Box

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(np.hstack([self.state.points, _TINT_METRES * self.state.tints]))

    def nearest(self, points: Array, tints: Array, within: float) -> tuple[Array, Array]:
        """The distance to the nearest seen Gaussian, in place and colour, and its index."""
        keys = np.hstack([points, _TINT_METRES * tints])
        return self._tree.query(keys, distance_upper_bound=within)

    def in_view(self, points: Array) -> Array:
        """Which of the points [N, 3] a camera would have seen as an object."""
        visible = np.zeros(len(points), dtype=bool)
        for view in self.views:
            behind, robot = _behind_surface(view, points)
            visible |= behind < np.where(robot, -_ROBOT_DEPTH, _IN_FRONT)
        return visible & self.workspace.holds(points)

    def on_surface(self, points: Array) -> Array:
        """Which of them lie where their own pixel's depth is."""
        return np.any([abs(_behind_surface(v, points)[0]) < _IN_FRONT for v in self.views], 0)


def _behind_surface(view: LabelledView, points: Array) -> tuple[Array, Array]:
    """How far each point is behind what its pixel shows (NaN for nothing), and if the robot is."""
    pixels = np.round(project(points, view.camera.intrinsics.numpy(), view.pose))[:, ::-1]
    inside = np.all((pixels >= 0) & (pixels < np.array(view.parts.shape)), axis=1)
    rows, columns = np.where(inside[:, None], pixels, 0).astype(int).T
    depths = transform_points(np.linalg.inv(view.pose), points)[:, 2]
    behind = np.where(inside, depths - view.points[rows, columns, 2], np.nan)
    return behind, np.isin(view.parts[rows, columns], (Part.ARM, Part.HAND))
