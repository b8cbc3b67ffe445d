"""One camera's points in the base's frame, with its pose corrected by the table.

A table that is seen at the wrong height shows an error of calibration, or has been moved. The
robot in the image tells which: a wrong camera sees it displaced as well.
"""

from dataclasses import dataclass

import numpy as np

from maniegs.base.arrays import Array
from maniegs.data.observation import Observation, View
from maniegs.geometry.box import Box
from maniegs.geometry.depth import unproject
from maniegs.geometry.poses import transform_points
from maniegs.perception.base_frame import camera_in_base
from maniegs.perception.cleaning import cleaned
from maniegs.perception.config import SceneConfig
from maniegs.perception.coppeliasim import corrected
from maniegs.perception.sighting import robot_rise
from maniegs.perception.table import LARGE, Table, find_table, level_pixel_areas

# Lengths are metres.
_USUAL_ERROR = 0.017  # 15 mm of calibration, and 2 mm of measuring the table
_RISE_TOLERANCE = 0.007
_RAISED = 0.015  # above the table
_NEAREST = 0.9  # a nearer camera is pooled as if it stood this far off
_ANY_WORKSPACE, _ANY_CELL = Box([-1.5, -1.5, -1.2], [1.5, 1.5, 1.5]), 0.012


@dataclass(frozen=True, eq=False)
class CalibratedView:
    image: View  # pooled and cleaned
    pose: Array  # [4, 4], from the camera's frame to the base's
    in_camera: Array  # [H, W, 3]; NaN where there is no reading
    points: Array  # [H * W, 3]
    areas: Array  # [H * W], what each pixel would cover of a level surface
    workspace: Box
    table: Table | None  # as the uncorrected camera sees it
    heights: Array  # [H * W], above that table, or else above the base
    table_fits: bool  # it is where the settings say, but for an error of calibration
    table_moved: bool  # it is not, though the robot is seen in its place

    @property
    def eye(self) -> Array:
        return self.pose[:3, 3]

    @property
    def raised_points(self) -> Array:
        return self.points[self.heights > (_RAISED if self.table else -np.inf)]


def calibrated(view: View, observation: Observation, config: SceneConfig | None) -> CalibratedView:
    """With no `config`, the table may be at any height, and nothing is corrected."""
    workspace, cell = (config.workspace, config.cell) if config else (_ANY_WORKSPACE, _ANY_CELL)
    expected = config.table_height if config else None
    pose = camera_in_base(view, observation).camera_to_world.numpy()
    eye = pose[:3, 3]
    distance = float(np.linalg.norm(eye - [*np.mean(workspace, 0)[:2], expected or 0]))
    view = corrected(view) if config and config.rlbench_depth else view
    view = cleaned(view, max(_NEAREST, distance) / cell)
    in_camera = unproject(view["depth"], view["intrinsics"])
    points = transform_points(pose, in_camera.reshape(-1, 3))
    areas = level_pixel_areas(view["depth"].ravel(), eye[2] - points[:, 2], view["intrinsics"])
    table = find_table(points, areas, eye, workspace, expected)
    heights = table.heights(points) if table else points[:, 2]

    fits, moved = table is not None and expected is None, False
    if config and table and expected is not None and table.is_near(eye, expected):
        seen_at = table.level_height(eye)
        fits = abs(seen_at - expected) <= _USUAL_ERROR
        if table.area >= LARGE:
            if not fits:
                turn = table.levelling(eye, seen_at)
                raised = transform_points(turn, points[heights > _RAISED])
                if (rise := robot_rise(raised, view, turn @ pose, observation, config)) is not None:
                    fits = abs(seen_at - rise - expected) < _RISE_TOLERANCE
                    moved = abs(rise) < _RISE_TOLERANCE
            pose = table.levelling(eye, expected if fits else seen_at) @ pose
            points = transform_points(pose, in_camera.reshape(-1, 3))
    return CalibratedView(
        view, pose, in_camera, points, areas, workspace, table, heights, fits, moved
    )
