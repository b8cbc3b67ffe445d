"""Recorded views, prepared as targets for rendered ones."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import interpolate

from maniegs.base.records import TensorRecord
from maniegs.data.episode import Episode
from maniegs.data.observation import View
from maniegs.geometry.camera import Camera
from maniegs.geometry.rigid import Pose
from maniegs.perception.parts import LabelledView, Part
from maniegs.perception.perception import Perception


@dataclass(frozen=True, eq=False)
class TargetView(TensorRecord):
    """What the Gaussians should look like from one camera. Images are uint8, 0 to 255."""

    camera: Camera  # in the base's frame
    rgb: Tensor  # [..., H, W, 3], black where the Gaussians model nothing
    modelled: Tensor  # [..., H, W], the pixels that they do model
    known: Tensor  # [..., H, W], the pixels that neither the arm nor a hole in the depth hides
    semantics: Tensor  # [..., F, h, w]; empty until a teacher has seen the view

    def transformed(self, motion: Pose) -> "TargetView":
        return replace(self, camera=self.camera.transformed(motion))


def target_view(seen: LabelledView, perception: Perception, size: int) -> TargetView:
    """The view as a square of `size` pixels, so that any cameras can share a batch."""
    modelled = torch.from_numpy(perception.modelled(seen.parts))
    known = modelled | torch.from_numpy(seen.parts == Part.SURROUNDINGS)
    colours = torch.tensor(np.array(seen.rgb)).movedim(-1, 0) * modelled
    planes = torch.cat([colours, 255 * modelled[None], 255 * known[None]]).float()
    planes = interpolate(planes[None], (size, size), mode="bilinear", antialias=True)[0]
    planes = planes.round().byte()
    return TargetView(
        camera=seen.camera.resized(size, size).to(torch.float32),
        rgb=planes[:3].movedim(0, -1),
        modelled=planes[3],
        known=planes[4],
        semantics=torch.empty(0),
    )


def other_views(episode: Episode, frame: int, inputs: list[str], most: int) -> list[View]:
    """Up to `most` views of `frame` from cameras that are no input, evenly spread over them.

    A camera that missed the frame lends its image of the next one if the robot has not moved:
    ManiGaussian's extra views begin at frame 1.
    """
    still = frame + 1 < len(episode.gripper_pose) and episode.still_between(frame, frame + 1)
    frames = [frame, frame + 1] if still else [frame]
    loaders = []
    for camera, shots in episode.views.items():
        if camera not in inputs:
            loaders += [shots[index] for index in frames if index in shots][:1]
    count = max(0, min(most, len(loaders)))
    return [loaders[int((pick + 0.5) * len(loaders) / count)]() for pick in range(count)]
