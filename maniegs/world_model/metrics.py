"""How near predicted Gaussians come to the next keyframe."""

from collections.abc import Sequence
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

FOREGROUND, OBJECTS = (Part.HAND, Part.OBJECT), (Part.OBJECT,)

_BEST_PSNR = 60.0
_SEEN_THROUGH = 0.02  # metres
_FEWEST_PIXELS = 10  # edges flicker


@dataclass(frozen=True, eq=False)
class NextFrame:
    """The truth that predictions are compared with, from the first input camera."""

    parts: Sequence[Part]  # those that are judged
    points: Array  # [M, 3], theirs, in the base's frame
    camera: Camera
    rgb: Tensor  # [H, W, 3], those parts over black
    judged: Tensor  # [H, W], where either frame shows them, and neither the rest of the robot

    @classmethod
    def between(
        cls, now: Observation, then: Observation, config: SceneConfig, parts: Sequence[Part]
    ) -> "NextFrame":
        name = config.cameras[0]
        labels = np.stack(
            [label_pixels(seen["cameras"][name], seen, config) for seen in (now, then)]
        )
        shown = np.isin(labels, parts)
        hidden = (np.isin(labels, (Part.ARM, Part.HAND)) & ~shown).any(0)
        view = then["cameras"][name]
        camera = camera_in_base(view, then)
        points = unproject(view["depth"], view["intrinsics"])[shown[1]]
        return cls(
            parts=parts,
            points=transform_points(camera.camera_to_world.numpy(), points),
            camera=camera,
            rgb=torch.tensor(view["rgb"] * shown[1, ..., None] / 255),
            judged=torch.from_numpy(shown.any(0) & ~hidden & (labels[1] != Part.NO_READING)),
        )

    def compare(self, predicted: Cloud) -> dict[str, float]:
        """PSNR and Chamfer distance of one cloud; empty where there is nothing to compare."""
        chosen = torch.isin(predicted.parts, predicted.parts.new_tensor(self.parts))
        gaussians = predicted.gaussians[chosen]
        if not (len(gaussians) and len(self.points) and self.judged.any()):
            return {}
        error = (render(gaussians, self.camera).rgb.clamp(max=1).cpu() - self.rgb)[self.judged]
        return {
            "psnr": min(_BEST_PSNR, float(-10 * error.square().mean().log10())),
            "chamfer_m": chamfer_distance(gaussians.means.numpy(force=True), self.points),
        }


def an_object_moves(now: Observation, then: Observation, config: SceneConfig) -> bool:
    """Whether the first camera, if it stands still, sees through to behind where an object was.

    The robot hides and uncovers objects, but that never makes an object's pixel deeper.
    """
    before, after = (seen["cameras"][config.cameras[0]] for seen in (now, then))
    if not np.allclose(before["camera_to_world"], after["camera_to_world"], atol=1e-4):
        return False
    objects = label_pixels(before, now, config) == Part.OBJECT
    vacated = after["depth"][objects] > before["depth"][objects] + _SEEN_THROUGH
    return bool(vacated.sum() >= _FEWEST_PIXELS)


def chamfer_distance(first: Array, second: Array) -> float:
    """The mean of the two directed mean nearest-neighbour distances."""
    pairs = ((first, second), (second, first))
    return float(np.mean([np.mean(KDTree(a).query(b)[0]) for a, b in pairs]))
