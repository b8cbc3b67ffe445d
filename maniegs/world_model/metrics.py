"""How near predicted Gaussians come to the next keyframe."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy import ndimage
from scipy.spatial import KDTree
from torch import Tensor

from maniegs.base.arrays import Array
from maniegs.geometry.camera import Camera
from maniegs.geometry.poses import transform_points
from maniegs.perception.frame import Cloud
from maniegs.perception.parts import LabelledView, Part
from maniegs.rendering.render import render

FOREGROUND, OBJECTS = (Part.HAND, Part.OBJECT), (Part.OBJECT,)

_BEST_PSNR = 60.0
_SEEN_THROUGH = 0.02  # metres
_UNMOVED = 0.005  # a pose that is corrected from the table varies a little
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
    def between(cls, now: LabelledView, then: LabelledView, parts: Sequence[Part]) -> "NextFrame":
        # A camera that has moved may have been pooled to another size.
        zoom = np.divide(then.parts.shape, now.parts.shape)
        labels = np.stack([ndimage.zoom(now.parts, zoom, order=0), then.parts])
        shown = np.isin(labels, parts)
        hidden = (np.isin(labels, (Part.ARM, Part.HAND)) & ~shown).any(0)
        return cls(
            parts=parts,
            points=transform_points(then.pose, then.points[shown[1]]),
            camera=then.camera,
            rgb=torch.tensor(then.rgb * shown[1, ..., None] / 255),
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


def an_object_moves(now: LabelledView, then: LabelledView) -> bool:
    """Whether the camera, if it stands still, sees through to behind where an object was.

    The robot hides and uncovers objects, but that never makes an object's pixel deeper.
    """
    if now.parts.shape != then.parts.shape or not np.allclose(now.pose, then.pose, atol=_UNMOVED):
        return False
    objects = now.parts == Part.OBJECT
    vacated = then.points[objects, 2] > now.points[objects, 2] + _SEEN_THROUGH
    return bool(vacated.sum() >= _FEWEST_PIXELS)


def chamfer_distance(first: Array, second: Array) -> float:
    """The mean of the two directed mean nearest-neighbour distances."""
    pairs = ((first, second), (second, first))
    return float(np.mean([np.mean(KDTree(a).query(b)[0]) for a, b in pairs]))
