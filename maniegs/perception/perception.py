"""From an observation to a frame: the one path of training and acting."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import torch
from torch import Tensor

from maniegs.base.arrays import Array
from maniegs.data.observation import Observation, View, finger_opening
from maniegs.gaussians import harmonics
from maniegs.gaussians.record import Gaussians
from maniegs.geometry.poses import transform_points
from maniegs.perception.base_frame import gripper_in_base, pose_in_base
from maniegs.perception.config import SceneConfig
from maniegs.perception.frame import Cloud, Frame
from maniegs.perception.parts import LabelledView, Part

COLOUR_METRES = 0.06  # the distance that a full colour channel counts as, when spreading tokens

_FOCUS_REACH = 0.15  # metres around the gripper


@dataclass(frozen=True)
class Perception(ABC):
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
        grip = [float(observation["gripper_open"]), finger_opening(observation)]
        return Frame(
            cloud=cloud[(cloud.parts != Part.OBJECT).argsort(stable=True)],
            keys=keys.astype(np.float32),
            densities=self._densities(keys[:, :3] - tip),
            gripper=gripper,
            grip=torch.tensor(grip),
            eyes=torch.stack([view.camera.camera_to_world[:3, 3] for view in views]),
        )

    def joined(self, frame: Frame, objects: Gaussians, first: LabelledView) -> Frame:
        """With more Gaussians of objects, which no view shows."""
        points, count = objects.means.numpy(), len(frame.keys)
        colours = harmonics.to_rgb(objects.sh).numpy() * COLOUR_METRES
        keys = np.hstack([transform_points(np.linalg.inv(first.pose), points), colours])
        added = Cloud(objects, torch.full((len(objects),), Part.OBJECT, dtype=torch.uint8))
        densities = self._densities(points - frame.gripper.position.numpy())
        return replace(
            frame,
            cloud=Cloud.concatenate([frame.cloud[:count], added, frame.cloud[count:]]),
            keys=np.concatenate([frame.keys, keys], dtype=np.float32),
            densities=np.concatenate([frame.densities, densities]),
        )

    def _densities(self, from_gripper: Array) -> Array:
        nearness = np.exp(-np.square(from_gripper / _FOCUS_REACH).sum(-1))
        return (1 + self.config.focus * nearness).astype(np.float32)

    @abstractmethod
    def label(self, view: View, observation: Observation) -> LabelledView:
        """Unproject one camera's depth, and sort its pixels into parts."""

    @abstractmethod
    def _gaussians(
        self, views: list[LabelledView], observation: Observation
    ) -> tuple[Cloud, Array]:
        """The modelled pixels' Gaussians in shuffled order, and the objects' `Frame.keys`.

        Keys are in the first camera's frame, where no rounding of a pose can change a pick.
        """

    def robot_points(self, points: Array, observation: Observation) -> tuple[Array, Array]:
        """Which of the points [N, 3] are the arm's, and which the hand's."""
        joints, opening = observation.get("joint_positions"), finger_opening(observation)
        hand = self.config.gripper.covers(points, gripper_in_base(observation), opening)
        if joints is None:
            return np.zeros_like(hand), hand
        return self.config.robot_arm.covers(points, joints), hand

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
def shuffled(pixels: int) -> Array:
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
