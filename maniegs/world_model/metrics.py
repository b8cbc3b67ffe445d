"""How near predicted Gaussians come to the next keyframe, on the objects and the gripper."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.spatial import KDTree
from torch import Tensor

from maniegs.data.observation import Observation
from maniegs.geometry.camera import Camera
from maniegs.geometry.depth import unproject
from maniegs.geometry.poses import Array, transform_points
from maniegs.rendering.render import render
from maniegs.world_model.config import SceneConfig
from maniegs.world_model.frame import Cloud, camera_in_base
from maniegs.world_model.parts import Part, label_pixels

_BEST_PSNR = 60.0


@dataclass(frozen=True, eq=False)
class NextFrame:
    """The truth that predictions are compared with, from the first input camera."""

    points: Array  # [M, 3], the foreground in the base's frame
    camera: Camera
    rgb: Tensor  # [H, W, 3], the foreground over black
    judged: Tensor  # [H, W], pixels that show foreground in either frame and the arm in neither

    @classmethod
    def between(cls, now: Observation, then: Observation, config: SceneConfig) -> "NextFrame":
        name = config.cameras[0]
        before, after = (label_pixels(seen["cameras"][name], seen, config) for seen in (now, then))
        view = then["cameras"][name]
        camera = camera_in_base(view, then)
        foreground = after >= Part.HAND
        points = unproject(view["depth"], view["intrinsics"])[foreground]
        judged = (foreground | (before >= Part.HAND)) & (before != Part.ARM) & (after != Part.ARM)
        return cls(
            points=transform_points(camera.camera_to_world.numpy(), points),
            camera=camera,
            rgb=torch.tensor(view["rgb"] * foreground[..., None] / 255),
            judged=torch.from_numpy(judged & (after != Part.NO_READING)),
        )

    def compare(self, predicted: Cloud) -> dict[str, float]:
        """PSNR and Chamfer distance of one cloud; empty where there is nothing to compare."""
        gaussians = predicted.gaussians[predicted.parts >= Part.HAND]
        if not (len(gaussians) and len(self.points) and self.judged.any()):
            return {}
        error = (render(gaussians, self.camera).rgb.clamp(max=1).cpu() - self.rgb)[self.judged]
        return {
            "psnr": min(_BEST_PSNR, float(-10 * error.square().mean().log10())),
            "chamfer_m": chamfer_distance(gaussians.means.numpy(force=True), self.points),
        }


def chamfer_distance(first: Array, second: Array) -> float:
    """The mean of the two directed mean nearest-neighbour distances."""
    pairs = ((first, second), (second, first))
    return float(np.mean([np.mean(KDTree(a).query(b)[0]) for a, b in pairs]))
