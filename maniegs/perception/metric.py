"""Perception for real sensors. Its sizes are in metres, and it finds the table in each image."""

from dataclasses import replace

import numpy as np
import torch

from maniegs.base.arrays import Array
from maniegs.data.observation import Observation, View
from maniegs.gaussians.rgbd import pixel_gaussians
from maniegs.geometry.box import Box
from maniegs.geometry.camera import Camera
from maniegs.geometry.depth import unproject
from maniegs.geometry.poses import transform_points
from maniegs.geometry.sampling import one_per_cell
from maniegs.perception.base_frame import camera_in_base, gripper_in_base, world_to_base
from maniegs.perception.cleaning import cleaned
from maniegs.perception.coppeliasim import corrected
from maniegs.perception.frame import Cloud
from maniegs.perception.light import white_balanced
from maniegs.perception.objects import flat_marks, standing_objects, unlike_table
from maniegs.perception.parts import LabelledView, Part
from maniegs.perception.perception import COLOUR_METRES, Perception, shuffled
from maniegs.perception.table import LARGE, WRIST, Table, find_table, level_pixel_areas
from maniegs.perception.walls import on_walls

_NEAREST = 0.9  # metres: a nearer camera is pooled as if it stood this far off
_AROUND_WORKSPACE = 0.2  # metres in which a wall or the table's pattern is looked for too
_DISC = (0.35, 0.35, 0.06)  # a Gaussian's scales, in cells


class MetricPerception(Perception):
    def label(self, view: View, observation: Observation) -> LabelledView:
        config, (low, high) = self.config, np.array(self.config.workspace)
        eye = (world_to_base(observation) @ view["camera_to_world"])[:3, 3]
        distance = np.linalg.norm(eye - [*(low + high)[:2] / 2, config.table_height or 0])
        view = corrected(view) if config.rlbench_depth else view
        view = cleaned(view, max(_NEAREST, float(distance)) / config.cell)
        in_camera, shape = unproject(view["depth"], view["intrinsics"]), view["depth"].shape
        to_base = camera_in_base(view, observation).camera_to_world.numpy()
        points = transform_points(to_base, in_camera.reshape(-1, 3))

        areas = level_pixel_areas(view["depth"].ravel(), eye[2] - points[:, 2], view["intrinsics"])
        table = find_table(points, areas, eye, config.workspace, config.table_height)
        if table and config.table_height is not None:
            on_wrist = np.linalg.norm(gripper_in_base(observation)[:3, 3] - eye) < WRIST
            if not table.is_near(eye, config.table_height):
                table = None if on_wrist else table  # from close by, it is the top of something
            elif table.area >= LARGE:
                to_base = table.levelling(eye, config.table_height) @ to_base
        heights = self._heights(points, table)
        points = transform_points(to_base, in_camera.reshape(-1, 3))

        parts = self._robot_parts(points, heights > 1, observation)
        around = Box((low - _AROUND_WORKSPACE).tolist(), (high + _AROUND_WORKSPACE).tolist())
        near = around.holds(points) & (parts == Part.SURROUNDINGS) & (heights > -2)
        near[near] = ~on_walls(points[near], heights[near] > 1, eye)
        rgb = white_balanced(view["rgb"], ~near.reshape(shape), config.white)

        flat, free = near & (heights <= 1), near & config.workspace.holds(points)
        flat, free, heights, areas = (each.reshape(shape) for each in (flat, free, heights, areas))
        unlike = unlike_table(rgb, points[:, :2].reshape(*shape, 2), flat, config.table_contrast)
        marks = flat_marks(rgb, unlike, flat, areas, config.table_contrast)
        parts = parts.reshape(shape)
        parts[standing_objects(heights, unlike, free) | (marks & free)] = Part.OBJECT
        return LabelledView(rgb, in_camera, Camera(view["intrinsics"], to_base, *shape), parts)

    def _heights(self, points: Array, table: Table | None) -> Array:
        """Above the table, in units of its margin."""
        config, margin = self.config, max(self.config.table_margin, 1e-6)
        if table is not None:
            return table.heights(points) / max(margin, config.table_sigmas * table.noise)
        floor = config.workspace_low[2] if config.table_height is None else config.table_height
        return (points[:, 2] - floor) / margin

    def _robot_parts(self, points: Array, raised: Array, observation: Observation) -> Array:
        parts = np.where(np.isnan(points[:, 0]), Part.NO_READING, Part.SURROUNDINGS).astype("u1")
        arm, hand = self.robot_points(points[raised], observation)
        parts[raised] = np.select([hand, arm], [Part.HAND, Part.ARM], Part.SURROUNDINGS)
        return parts

    def _gaussians(
        self, views: list[LabelledView], observation: Observation
    ) -> tuple[Cloud, Array]:
        """One Gaussian for each cell of a grid, however many pixels and cameras see into it."""
        base_to_first = np.linalg.inv(views[0].pose)
        clouds, keys = [], []
        for view in views:
            parts, pixels = view.parts.ravel(), shuffled(view.parts.size)
            pixels = pixels[self.modelled(parts[pixels])]
            gaussians = pixel_gaussians(view.rgb, view.points, view.camera, pixels)
            discs = (self.config.cell * torch.tensor(_DISC)).expand_as(gaussians.scales)
            clouds.append(Cloud(replace(gaussians, scales=discs), torch.from_numpy(parts[pixels])))
            to_first = base_to_first @ view.pose
            points = transform_points(to_first, view.points.reshape(-1, 3)[pixels])
            keys.append(np.hstack([points, view.rgb.reshape(-1, 3)[pixels] / 255 * COLOUR_METRES]))
        cloud, spread = Cloud.concatenate(clouds), np.concatenate(keys)
        kept = one_per_cell(spread[:, :3], self.config.cell)
        cloud = cloud.rows(kept)
        return cloud, spread[kept][cloud.parts.numpy() == Part.OBJECT]
