"""An action, lifted into gl(3) (eq. 12)."""

from dataclasses import dataclass
from math import pi

import torch
from torch import Tensor

from maniegs.base.records import TensorRecord
from maniegs.encoder.embedding import fading
from maniegs.equivariant.algebra import bracket, from_vectors
from maniegs.equivariant.block import LENGTH_UNIT
from maniegs.geometry.angles import rotation_vectors
from maniegs.geometry.rigid import Pose

ACTION_CHANNELS = 5


@dataclass(frozen=True, eq=False)
class GripperMotion(TensorRecord):
    """An action as the dynamics see it."""

    start: Pose  # [B], of the gripper
    target: Pose  # [B]
    open: Tensor  # [B], the gripper's state on arrival

    def transformed(self, motion: Pose) -> "GripperMotion":
        return GripperMotion(motion @ self.start, motion @ self.target, self.open)


def lift_action(command: GripperMotion, points: Tensor) -> Tensor:
    """The action as each of the points [B, N, 3] sees it: channels [9, B, N, 5].

    They are the hats of v and ω, of the point's offsets from the gripper's start and target, and
    last of the displacement that it would undergo if it were held. v and ω are the change of pose:
    the axis-angle of an absolute orientation is no vector.
    """
    start, target = command.start, command.target
    spin = rotation_vectors(target.rotation @ start.rotation.mT)[:, None]
    travel = (target.position - start.position)[:, None] / LENGTH_UNIT
    lever = points - start.position[:, None]
    v, omega, r = (from_vectors(x.expand_as(points)) for x in (travel, spin, lever / LENGTH_UNIT))

    # Rodrigues' formula, with brackets for its cross products.
    angle = spin.norm(dim=-1)
    swing = bracket(omega, r)
    inward = bracket(omega, swing)
    held = v + torch.sinc(angle / pi) * swing + 0.5 * torch.sinc(angle / (2 * pi)) ** 2 * inward
    offsets = [fading(lever)[0], fading(points - target.position[:, None])[0]]
    return torch.stack([v, omega, *map(from_vectors, offsets), held], -1)
