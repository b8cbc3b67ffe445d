"""One camera's depth in the base's frame, as the checks need it."""

from dataclasses import dataclass

import numpy as np

from maniegs.base.arrays import Array
from maniegs.data.observation import Observation, View
from maniegs.geometry.box import Box
from maniegs.geometry.depth import pixel_rays, unproject
from maniegs.geometry.poses import transform_points
from maniegs.perception.base_frame import world_to_base
from maniegs.perception.config import SceneConfig
from maniegs.perception.table import LARGE, Table, find_table, level_pixel_areas

_ANY_WORKSPACE = Box([-1.5, -1.5, -1.2], [1.5, 1.5, 1.5])
_ASIDE = 0.025  # metres by which calibration may be off
_READ = 0.7  # the share of pixels that must have a reading, for their nearest to mean anything


def expected_height(config: SceneConfig | None) -> float | None:
    """A table far below the workspace is a way to say that there is none."""
    if config is None or config.table_height is None:
        return None
    return config.table_height if config.table_height > config.workspace_low[2] - 0.3 else None


@dataclass(frozen=True, eq=False)
class Sight:
    eye: Array  # [3]
    pose: Array  # [4, 4], corrected by the table where perception would do so
    rays: Array  # [2, N], in the camera's frame at z = 1
    depths: Array  # [N], NaN where there is no reading
    points: Array  # [N, 3]
    workspace: Box
    table: Table | None

    @classmethod
    def of(cls, view: View, observation: Observation, config: SceneConfig | None) -> "Sight":
        pose, height = world_to_base(observation) @ view["camera_to_world"], expected_height(config)
        rays = pixel_rays(view["intrinsics"], *view["depth"].shape).reshape(-1, 3).T[:2].copy()
        in_camera = unproject(view["depth"], view["intrinsics"]).reshape(-1, 3)
        points, eye, depths = transform_points(pose, in_camera), pose[:3, 3], in_camera[:, 2]
        workspace = config.workspace if config else _ANY_WORKSPACE
        areas = level_pixel_areas(depths, eye[2] - points[:, 2], view["intrinsics"])
        table = find_table(points, areas, eye, workspace, height)
        if table and height is not None and table.area >= LARGE and table.is_near(eye, height):
            pose = table.levelling(eye, height) @ pose
        return cls(eye, pose, rays, depths, points, workspace, table)

    def gaps(self, points: Array) -> Array:
        """How far behind each point that is in view the nearest reading around it lies."""
        own = transform_points(np.linalg.inv(self.pose), points)
        gaps, first, last = [], self.rays[:, 0], self.rays[:, -1]
        for x, y, z in own[own[:, 2] > 4 * _ASIDE]:
            ray, spread = np.array([x, y]) / z, _ASIDE / z
            in_view = (first + spread < ray).all() and (ray + spread < last).all()
            around = self.depths[(np.abs(self.rays - ray[:, None]) < spread).all(0)]
            if in_view and np.isfinite(around).sum() > _READ * len(around):
                gaps.append(np.nanmin(around) - z)
        return np.array(gaps)
