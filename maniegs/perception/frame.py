"""What perception makes of an observation: Gaussians in the base's frame, and their patches."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from maniegs.base.arrays import Array
from maniegs.base.records import TensorRecord
from maniegs.gaussians.record import Gaussians
from maniegs.geometry.rigid import Pose
from maniegs.perception.config import SceneConfig
from maniegs.perception.patches import draw_patches

_GROWTH = 0.75  # more than the square root, as the renderer's blur does not grow along


@dataclass(frozen=True, eq=False)
class PatchScene(TensorRecord):
    """What the encoder reads: patches of Gaussians, and the references lifted with them."""

    patches: Gaussians  # [B, T, K], each patch's centre first
    up: Tensor  # [B, 3]
    base: Tensor  # [B, 3], the robot's position
    gripper: Pose  # [B]
    grip: Tensor  # [B, 2]: open (0 or 1), and the fingers' mean position in metres

    def transformed(self, motion: Pose) -> "PatchScene":
        """The same scene in another frame."""
        return PatchScene(
            patches=self.patches.transformed(motion.rotation[:, None], motion.position[:, None]),
            up=motion.turn(self.up),
            base=motion.move(self.base),
            gripper=motion @ self.gripper,
            grip=self.grip,
        )


@dataclass(frozen=True, eq=False)
class Cloud(TensorRecord):
    """The Gaussians that are rendered and moved."""

    gaussians: Gaussians  # [..., N]
    parts: Tensor  # [..., N], a `Part` each; `NO_READING` marks padding

    def transformed(self, motion: Pose) -> "Cloud":
        return replace(self, gaussians=self.gaussians.transformed(motion.rotation, motion.position))


@dataclass(frozen=True, eq=False)
class Frame:
    """One observation, prepared. Its Gaussians are in shuffled order, with the objects first."""

    cloud: Cloud
    keys: Array  # [objects, 6], the position and colour by which tokens are spread
    densities: Array  # [objects], how closely
    gripper: Pose
    grip: Tensor  # [2]: `is_open` as 0 or 1, and `opening`
    eyes: Tensor  # [cameras, 3], their positions

    @property
    def is_open(self) -> bool:
        """Whether the gripper was last told to open."""
        return bool(self.grip[0])

    @property
    def opening(self) -> float:
        """How far a finger is from the middle, in metres."""
        return float(self.grip[1])

    @property
    def objects(self) -> Gaussians:
        return self.cloud.gaussians[: len(self.keys)]

    def has_object_near(self, point: Tensor, radius: Tensor | float) -> bool:
        return bool(((self.objects.means - point).norm(dim=-1) < radius).any())

    def scene(self, config: SceneConfig, rng: np.random.Generator) -> PatchScene:
        """One random grouping of the objects into patches, with no batch axis."""
        patches = self.cloud.gaussians.rows(draw_patches(self.keys, self.densities, config, rng))
        return PatchScene(
            patches, torch.tensor([0.0, 0, 1]), torch.zeros(3), self.gripper, self.grip
        )

    def resampled(self, count: int, rng: np.random.Generator) -> Cloud:
        """Exactly `count` Gaussians: fewer and larger ones, or all with transparent padding."""
        total = len(self.cloud.parts)
        cloud = self.cloud.rows(np.resize(rng.permutation(total), count))
        real = torch.arange(count) < total
        gaussians = replace(
            cloud.gaussians,
            scales=cloud.gaussians.scales * max(1, total / count) ** _GROWTH,
            opacities=cloud.gaussians.opacities * real,
        )
        return Cloud(gaussians, cloud.parts * real)
