"""Other scenes that a recorded one could as well have been, with one of its bodies elsewhere."""

from dataclasses import dataclass

import numpy as np
import torch

from maniegs.base.arrays import Array
from maniegs.gaussians import harmonics
from maniegs.gaussians.record import Gaussians
from maniegs.geometry.box import Box
from maniegs.geometry.poses import rigid_matrix, transform_points
from maniegs.geometry.registration import yaw_matrix
from maniegs.geometry.sampling import within

_SHIFT, _TRIES = 0.15, 6  # metres; and places that are drawn
_ROOM, _HAND_ROOM = 0.02, 0.04  # metres around another body, and around the fingertips


@dataclass(frozen=True, eq=False)
class Rearrangement:
    """Bodies stand on the table, so one may slide and turn on it wherever there is room."""

    points: Array  # [N, 3], of the scene's Gaussians
    moving: Array  # [N]
    carried: Array  # [K, 3]: places of the fingertips that go along with the body
    left: Array  # [L, 3]: and those that do not

    def drawn(self, workspace: Box, turn: float, rng: np.random.Generator) -> Array | None:
        """A possible motion [4, 4], which turns by `turn` radians at most; or None."""
        middle = self.points[self.moving].mean(0) if self.moving.any() else self.carried.mean(0)
        for _ in range(_TRIES):
            rotation, shift = yaw_matrix(rng.uniform(-turn, turn)), rng.uniform(-_SHIFT, _SHIFT, 2)
            motion = rigid_matrix(rotation, middle - rotation @ middle + np.append(shift, 0))
            if self.is_possible(motion, workspace):
                return motion
        return None

    def is_possible(self, motion: Array, workspace: Box) -> bool:
        body, others = transform_points(motion, self.points[self.moving]), self.points[~self.moving]
        carried = transform_points(motion, self.carried)
        return bool(
            workspace.holds(np.concatenate([body, carried])).all()
            and not within(body, others, _ROOM).any()
            and not within(carried, others, _HAND_ROOM).any()
            and not within(self.left, body, _HAND_ROOM).any()
        )


def with_body_moved(objects: Gaussians, body: Array, motion: Array) -> Gaussians:
    """Its Gaussians' shapes and colours turn with it."""
    moved, index = objects.map(torch.clone), torch.from_numpy(body)
    for name, values in vars(objects[index].transformed(motion[:3, :3], motion[:3, 3])).items():
        getattr(moved, name)[index] = values
    return moved


def with_body_painted(objects: Gaussians, body: Array, colour: Array) -> Gaussians:
    """It keeps its shading."""
    painted, index = objects.map(torch.clone), torch.from_numpy(body)
    brightness = harmonics.to_rgb(objects.sh[index]).norm(dim=-1, keepdim=True) + 0.05
    shading = (brightness / brightness.quantile(0.8)).clamp(max=1)
    painted.sh[index] = harmonics.from_rgb(shading * torch.tensor(colour).float())
    return painted
