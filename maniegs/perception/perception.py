"""From an observation to a frame: the one path of training and acting."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from maniegs.base.arrays import Array
from maniegs.data.observation import Observation, View
from maniegs.gaussians.record import Gaussians
from maniegs.geometry.poses import transform_points
from maniegs.perception.base_frame import pose_in_base
from maniegs.perception.config import SceneConfig
from maniegs.perception.frame import Cloud, Frame
from maniegs.perception.parts import LabelledView, Part

COLOUR_METRES = 0.06  # the distance that a full colour channel counts as, when spreading tokens

_FOCUS_REACH = 0.15  # metres around the gripper


@dataclass(frozen=True)
class Perception(ABC):
    config: SceneConfig

    def frame(self, observation: Observation) -> Frame:
        seen = [observation["cameras"][name] for name in self.config.cameras]
        views = [self.label(view, observation) for view in seen]
        # Tokens are spread in the first camera's frame, where rounding a pose changes no pick.
        world_to_first = np.linalg.inv(np.array(seen[0]["camera_to_world"], dtype=np.float64))
        cloud, keys = self._fuse(views, [world_to_first @ view["camera_to_world"] for view in seen])

        gripper = pose_in_base(observation["gripper_pose"], observation["base_pose"])
        if not len(keys):
            cloud = Cloud.concatenate([cloud, _invisible_object(gripper.position)])
            keys = np.zeros((1, 6))
        tip = transform_points(world_to_first, np.asarray(observation["gripper_pose"])[None, :3])
        nearness = np.exp(-np.square((keys[:, :3] - tip) / _FOCUS_REACH).sum(-1))
        grip = [float(observation["gripper_open"]), float(np.mean(observation["finger_positions"]))]
        return Frame(
            cloud=cloud[(cloud.parts != Part.OBJECT).argsort(stable=True)],
            keys=keys.astype(np.float32),
            densities=(1 + self.config.focus * nearness).astype(np.float32),
            gripper=gripper,
            grip=torch.tensor(grip),
            eyes=torch.stack([view.camera.camera_to_world[:3, 3] for view in views]),
        )

    @abstractmethod
    def label(self, view: View, observation: Observation) -> LabelledView:
        """Unproject one camera's depth, and sort its pixels into parts."""

    @abstractmethod
    def _fuse(self, views: list[LabelledView], to_first: list[Array]) -> tuple[Cloud, Array]:
        """The modelled pixels' Gaussians in shuffled order, and the objects' `Frame.keys`."""

    def first_view(self, observation: Observation) -> LabelledView:
        return self.label(observation["cameras"][self.config.cameras[0]], observation)

    def modelled(self, parts: Array) -> Array:
        """Which pixels get a Gaussian."""
        return parts >= (Part.SURROUNDINGS if self.config.background else Part.HAND)

    def cache_key(self) -> object:
        """All that a frame depends on. The settings left out act when a sample is drawn."""
        return replace(self.config, tokens=1, neighbours=1, gaussians=1)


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
