"""From an observation to a frame: the one path of training and acting."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import torch
from torch import Tensor

from maniegs.base.arrays import Array
from maniegs.data.observation import Observation, View, finger_opening, is_open
from maniegs.gaussians.record import Gaussians
from maniegs.gaussians.rgbd import pixel_gaussians
from maniegs.geometry.box import Box
from maniegs.geometry.camera import Camera
from maniegs.geometry.poses import transform_points
from maniegs.geometry.sampling import one_per_cell
from maniegs.perception.base_frame import (
    gripper_in_base,
    pose_in_base,
)
from maniegs.perception.calibration import CalibratedView, calibrated
from maniegs.perception.config import SceneConfig
from maniegs.perception.frame import Cloud, Frame
from maniegs.perception.light import white_balanced
from maniegs.perception.objects import flat_marks, is_vivid, standing_objects, unlike_table
from maniegs.perception.parts import LabelledView, Part
from maniegs.perception.table import WRIST
from maniegs.perception.walls import on_walls

_COLOUR_METRES = 0.06  # the distance that a full colour channel counts as, when spreading tokens
_FOCUS_REACH = 0.15  # metres around the gripper
_AROUND_WORKSPACE = 0.2  # metres in which a wall or the table's pattern is looked for too
_DISC = (0.35, 0.35, 0.06)  # a Gaussian's scales, in cells


@dataclass(frozen=True)
class Perception:
    config: SceneConfig

    def frame(self, observation: Observation) -> Frame:
        return self.fused(self.views(observation), observation)

    def fused(self, views: list[LabelledView], observation: Observation) -> Frame:
        cloud, keys = self._gaussians(views, observation)

        gripper = pose_in_base(observation["gripper_pose"], observation["base_pose"])
        if not len(keys):
            cloud = Cloud.concatenate([cloud, _invisible_object(gripper.position)])
            keys = np.zeros((1, 6))
        tip = (np.linalg.inv(views[0].pose) @ gripper_in_base(observation))[:3, 3]
        grip = [float(is_open(observation)), finger_opening(observation)]
        return Frame(
            cloud=cloud[(cloud.parts != Part.OBJECT).argsort(stable=True)],
            keys=keys.astype(np.float32),
            densities=self._densities(keys[:, :3] - tip),
            gripper=gripper,
            grip=torch.tensor(grip),
            eyes=torch.stack([view.camera.camera_to_world[:3, 3] for view in views]),
        )

    def _densities(self, from_gripper: Array) -> Array:
        nearness = np.exp(-np.square(from_gripper / _FOCUS_REACH).sum(-1))
        return (1 + self.config.focus * nearness).astype(np.float32)

    def label(self, view: View, observation: Observation) -> LabelledView:
        """Unproject one camera's depth, and sort its pixels into parts."""
        return self.labelled(calibrated(view, observation, self.config), observation)

    def labelled(self, seen: CalibratedView, observation: Observation) -> LabelledView:
        config, (low, high) = self.config, np.array(self.config.workspace)
        view, points, shape = seen.image, seen.points, seen.image["depth"].shape
        heights = self._heights(seen, observation)

        parts = self._robot_parts(points, heights > 1, observation)
        around = Box((low - _AROUND_WORKSPACE).tolist(), (high + _AROUND_WORKSPACE).tolist())
        near = around.holds(points) & (parts == Part.SURROUNDINGS) & (heights > -2)
        near[near] = ~on_walls(points[near], heights[near] > 1, seen.eye)
        rgb = white_balanced(view["rgb"], ~near.reshape(shape), config.white)

        flat, free = near & (heights <= 1), near & config.workspace.holds(points)
        flat, free, heights = (each.reshape(shape) for each in (flat, free, heights))
        unlike = unlike_table(rgb, points[:, :2].reshape(*shape, 2), flat, config.table_contrast)
        marks = flat_marks(rgb, unlike, flat, seen.areas.reshape(shape), config.table_contrast)
        parts = parts.reshape(shape)
        # A thing in a hole has a colour of its own. The hole itself, and the floor, have not.
        sunken = (
            (heights < -2) & config.workspace.holds(points).reshape(shape) & is_vivid(rgb) & unlike
        )
        parts[standing_objects(heights, unlike, free) | (marks & free) | sunken] = Part.OBJECT
        camera, noise = (
            Camera(view["intrinsics"], seen.pose, *shape),
            seen.table.noise if seen.table else 0,
        )
        return LabelledView(rgb, seen.in_camera, camera, parts, noise)

    def _heights(self, seen: CalibratedView, observation: Observation) -> Array:
        """Above the table, in units of its margin."""
        config, table, expected = self.config, seen.table, self.config.table_height
        margin = max(config.table_margin, 1e-6)
        on_wrist = np.linalg.norm(gripper_in_base(observation)[:3, 3] - seen.eye) < WRIST
        # From close by, a surface at another height is the top of something.
        if table and (expected is None or not on_wrist or table.is_near(seen.eye, expected)):
            return seen.heights / max(margin, config.table_sigmas * table.noise)
        floor = config.workspace_low[2] if expected is None else expected
        return (seen.points[:, 2] - floor) / margin

    def _robot_parts(self, points: Array, raised: Array, observation: Observation) -> Array:
        parts = np.where(np.isnan(points[:, 0]), Part.NO_READING, Part.SURROUNDINGS).astype("u1")
        arm, hand = self.robot_points(points[raised], observation)
        parts[raised] = np.select([hand, arm], [Part.HAND, Part.ARM], Part.SURROUNDINGS)
        return parts

    def _gaussians(
        self, views: list[LabelledView], observation: Observation
    ) -> tuple[Cloud, Array]:
        """One Gaussian for each cell of a grid, however many pixels and cameras see into it.

        They come in shuffled order, with the objects' `Frame.keys`. Keys are in the first camera's
        frame, where no rounding of a pose can change a pick.
        """
        base_to_first = np.linalg.inv(views[0].pose)
        clouds, keys = [], []
        for view in views:
            parts, pixels = view.parts.ravel(), _shuffled(view.parts.size)
            pixels = pixels[self.modelled(parts[pixels])]
            gaussians = pixel_gaussians(view.rgb, view.points, view.camera, pixels)
            discs = (self.config.cell * torch.tensor(_DISC)).expand_as(gaussians.scales)
            clouds.append(Cloud(replace(gaussians, scales=discs), torch.from_numpy(parts[pixels])))
            to_first = base_to_first @ view.pose
            points = transform_points(to_first, view.points.reshape(-1, 3)[pixels])
            keys.append(np.hstack([points, view.rgb.reshape(-1, 3)[pixels] / 255 * _COLOUR_METRES]))
        cloud, spread = Cloud.concatenate(clouds), np.concatenate(keys)
        kept = one_per_cell(spread[:, :3], self.config.cell)
        cloud = cloud.rows(kept)
        return cloud, spread[kept][cloud.parts.numpy() == Part.OBJECT]

    def robot_points(self, points: Array, observation: Observation) -> tuple[Array, Array]:
        """Which of the points [N, 3] are the arm's, and which the hand's."""
        joints, opening = observation.get("joint_positions"), finger_opening(observation)
        hand = self.config.gripper.covers(points, gripper_in_base(observation), opening)
        if joints is None:
            return np.zeros_like(hand), hand
        return self.config.arm_covers(points, joints, gripper_in_base(observation)), hand

    def views(self, observation: Observation) -> list[LabelledView]:
        return [self.label(observation["cameras"][n], observation) for n in self.config.cameras]

    def first_view(self, observation: Observation) -> LabelledView:
        return self.label(observation["cameras"][self.config.cameras[0]], observation)

    def modelled(self, parts: Array) -> Array:
        """Which pixels get a Gaussian."""
        return parts >= (Part.SURROUNDINGS if self.config.background else Part.HAND)

    def cache_key(self) -> object:
        """All that a frame depends on. The settings left out act when a sample is drawn."""
        return replace(self.config, tokens=1, neighbours=1, patch_radius=0, gaussians=1)


@cache
def _shuffled(pixels: int) -> Array:
    """A fixed order of the pixels: one more or less in the foreground leaves the rest in place."""
    return np.random.default_rng(0).permutation(pixels)


def _invisible_object(position: Tensor) -> Cloud:
    """Gives the tokens a place when the workspace is empty."""
    gaussian = Gaussians(
        means=position[None],
        quats=torch.tensor([[1.0, 0, 0, 0]]),
        scales=torch.full((1, 3), 1e-3),
        opacities=torch.zeros(1),
        sh=torch.zeros(1, 1, 3),
    )
    return Cloud(gaussian, torch.tensor([Part.OBJECT], dtype=torch.uint8))
