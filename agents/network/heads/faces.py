"""Which way the upright faces around a token point: a box is grasped square to them."""

import torch
from torch import Tensor

from maniegs.perception.frame import PatchScene

_REACH = 0.035  # metres
_FAINT = 1e-3  # the agreement of normals below which the direction fades away


def face_directions(scene: PatchScene, places: Tensor) -> Tensor:
    """Level vectors [B, T, 3] along a face's normal, at `places` [B, T, 3]. Zero without faces.

    A box has four such directions. This is the one that the gripper turns least to meet.
    """
    up = scene.up[:, None]
    fingers = scene.gripper.rotation[:, None, :, 1]
    across = torch.linalg.cross(up, fingers)
    along = torch.linalg.cross(across, up)
    normals = scene.patches.axes()[..., 2]
    level = torch.complex(*((normals * axis[:, None]).sum(-1) for axis in (along, across)))
    # The fourth power is the same for all four faces, so they add up and do not cancel.
    agreement = torch.view_as_real(level.square().square().mean(2))
    here, there = (each.mT.contiguous() for each in (places, scene.patches.means[:, :, 0]))
    gaps = (here[..., None] - there[:, :, None]).square().sum(1)
    x, y = (torch.exp(-(gaps / _REACH**2).clamp(max=30)) @ agreement).split(1, -1)
    angle, strength = torch.atan2(y, x) / 4, torch.hypot(x, y)
    return (angle.cos() * along + angle.sin() * across) * strength / (strength + _FAINT)
