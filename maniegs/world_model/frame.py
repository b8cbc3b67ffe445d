"""From an observation to Gaussians in the robot's base frame: the path of training and acting."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import torch
from torch import Tensor

from maniegs.data.observation import Observation, View
from maniegs.gaussians.record import Gaussians
from maniegs.gaussians.rgbd import pixel_gaussians
from maniegs.geometry.camera import Camera
from maniegs.geometry.depth import unproject
from maniegs.geometry.poses import Array, pose_to_matrix, transform_points
from maniegs.geometry.rigid import Pose
from maniegs.geometry.sampling import farthest_point_groups
from maniegs.records import TensorRecord
from maniegs.world_model.config import SceneConfig
from maniegs.world_model.parts import Part, label_pixels, world_to_base

_COLOUR_METRES = 0.06  # the distance that a full colour channel counts as, when spreading tokens
_FOCUS_REACH = 0.15  # metres around the gripper
_STARTS = 32
_GROWTH = 0.75  # more than the square root, as the renderer's blur does not grow along
_NEIGHBOUR_POOL = 1.5  # a patch draws its members from this many times as many neighbours


@dataclass(frozen=True, eq=False)
class Scene(TensorRecord):
    """What the encoder reads: patches of Gaussians, and the references lifted with them."""

    patches: Gaussians  # [B, T, K], each patch's centre first
    up: Tensor  # [B, 3]
    base: Tensor  # [B, 3], the robot's position
    gripper: Pose  # [B]
    grip: Tensor  # [B, 2]: open (0 or 1), and the fingers' mean position in metres

    def transformed(self, motion: Pose) -> "Scene":
        """The same scene in another frame."""
        return Scene(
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
    grip: Tensor
    eye: Tensor  # [3], the first camera's position

    @property
    def objects(self) -> Gaussians:
        return self.cloud.gaussians[: len(self.keys)]

    def has_object_near(self, point: Tensor, radius: Tensor) -> bool:
        return bool(((self.objects.means - point).norm(dim=-1) < radius).any())

    def scene(self, config: SceneConfig, rng: np.random.Generator) -> Scene:
        """One random grouping of the objects into patches, with no batch axis."""
        pool = int(config.neighbours * _NEIGHBOUR_POOL)
        start = int(rng.integers(_STARTS)) % len(self.keys)
        ranks = np.append(0, 1 + rng.permutation(pool - 1)[: config.neighbours - 1])
        groups = farthest_point_groups(self.keys, self.densities, start, config.tokens, pool)
        patches = self.cloud.gaussians.rows(groups[:, ranks])
        return Scene(patches, torch.tensor([0.0, 0, 1]), torch.zeros(3), self.gripper, self.grip)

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


def camera_in_base(view: View, observation: Observation) -> Camera:
    camera_to_base = world_to_base(observation) @ view["camera_to_world"]
    return Camera(np.array(view["intrinsics"]), camera_to_base, *view["depth"].shape)


def pose_in_base(pose: Array, base_pose: Array) -> Pose:
    matrix = np.linalg.inv(pose_to_matrix(base_pose)) @ pose_to_matrix(pose)
    return Pose.from_matrix(torch.tensor(matrix, dtype=torch.float32))


def prepare_frame(observation: Observation, config: SceneConfig) -> Frame:
    views = [observation["cameras"][name] for name in config.cameras]
    # Tokens are spread in the first camera's frame, where no rounding of a pose can change a pick.
    world_to_first = np.linalg.inv(np.array(views[0]["camera_to_world"], dtype=np.float64))
    clouds, keys = [], []
    for view in views:
        parts = label_pixels(view, observation, config).ravel()
        pixels = _shuffled(len(parts))
        pixels = pixels[parts[pixels] >= (Part.SURROUNDINGS if config.background else Part.HAND)]
        camera = camera_in_base(view, observation)
        gaussians = pixel_gaussians(view["rgb"], view["depth"], camera, pixels)
        clouds.append(Cloud(gaussians, torch.from_numpy(parts[pixels])))
        objects = pixels[parts[pixels] == Part.OBJECT]
        points = unproject(view["depth"], view["intrinsics"]).reshape(-1, 3)[objects]
        points = transform_points(world_to_first @ view["camera_to_world"], points)
        keys.append(np.hstack([points, view["rgb"].reshape(-1, 3)[objects] / 255 * _COLOUR_METRES]))

    gripper = pose_in_base(observation["gripper_pose"], observation["base_pose"])
    if not sum(map(len, keys)):
        clouds.append(_invisible_object(gripper.position))
        keys.append(np.zeros((1, 6)))
    cloud = Cloud.concatenate(clouds)
    grip = [float(observation["gripper_open"]), float(np.mean(observation["finger_positions"]))]
    spread = np.concatenate(keys)
    tip = transform_points(world_to_first, np.asarray(observation["gripper_pose"])[None, :3])
    nearness = np.exp(-np.square((spread[:, :3] - tip) / _FOCUS_REACH).sum(-1))
    return Frame(
        cloud=cloud[(cloud.parts != Part.OBJECT).argsort(stable=True)],
        keys=spread.astype(np.float32),
        densities=(1 + config.focus * nearness).astype(np.float32),
        gripper=gripper,
        grip=torch.tensor(grip),
        eye=torch.tensor((world_to_base(observation) @ views[0]["camera_to_world"])[:3, 3]),
    )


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
