"""What both heads return."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from maniegs.base.arrays import Array
from maniegs.base.records import TensorRecord
from maniegs.data.observation import ACTION_OPEN, ACTION_POSE
from maniegs.geometry.poses import rigid_matrix
from maniegs.geometry.rigid import Pose
from maniegs.perception.base_frame import pose_in_base

_CELL_SPREAD = 0.005  # metres, for a head that says nothing of its own error


@dataclass(frozen=True, eq=False)
class Action(TensorRecord):
    """A batch of actions in the frame of the robot's base."""

    pose: Pose  # [B]
    flags: Tensor  # [B, 2]: open, and ignore collisions; each 0 or 1

    @classmethod
    def in_base(cls, values: Array, base_pose: Array) -> "Action":
        """One, from its nine values in the world."""
        flags = torch.tensor(values[ACTION_OPEN:] > 0.5).float()
        return cls(pose_in_base(values[ACTION_POSE], base_pose), flags)

    @property
    def opens(self) -> Tensor:
        return self.flags[..., 0]


@dataclass(frozen=True, eq=False)
class Mode:
    """One goal of a prediction, as the decision takes it."""

    pose: Array  # [4, 4]
    flags: Array  # [2]
    mass: float  # its probability
    spread: float  # metres: the scale of the error that the network expects of it

    @classmethod
    def of(cls, action: Action, mass: float, spread: float) -> "Mode":
        action = action.to("cpu")
        pose = rigid_matrix(action.pose.rotation.numpy(), action.pose.position.numpy())
        return cls(pose, action.flags.numpy(), mass, spread)

    @property
    def opens(self) -> bool:
        return bool(self.flags[0])

    @property
    def touches(self) -> bool:
        return bool(self.flags[1])


@dataclass(frozen=True, eq=False)
class Prediction(TensorRecord, ABC):
    """A distribution over actions, as a mixture with one component for each token."""

    log_weights: Tensor  # [B, T], up to a constant
    flag_logits: Tensor  # [B, T, 2]

    @abstractmethod
    def loss(self, truth: Action) -> Tensor:
        """Of each sample."""

    @abstractmethod
    def best(self) -> Action: ...

    def modes(self) -> list[Mode]:
        """The separate goals of a batch of one, the likeliest first."""
        return [Mode.of(self.best()[0], 1.0, _CELL_SPREAD)]

    def pooled(self, samplings: int) -> Self:
        """Merge each run of `samplings` predictions, all for one scene, into one mixture."""
        return self.map(lambda tensor: tensor.unflatten(0, (-1, samplings)).flatten(1, 2))
