"""What both heads return."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Self

from torch import Tensor

from maniegs.base.records import TensorRecord
from maniegs.geometry.rigid import Pose

_CELL_SPREAD = 0.005  # metres, for a head that says nothing of its own error


@dataclass(frozen=True, eq=False)
class Action(TensorRecord):
    """A batch of actions in the frame of the robot's base."""

    pose: Pose  # [B]
    flags: Tensor  # [B, 2]: open, and ignore collisions; each 0 or 1

    @property
    def opens(self) -> Tensor:
        return self.flags[..., 0]


@dataclass(frozen=True, eq=False)
class Prediction(TensorRecord, ABC):
    """A distribution over actions, as a mixture with one component for each token."""

    log_weights: Tensor  # [B, T], up to a constant
    flag_logits: Tensor  # [B, T, 2]

    @abstractmethod
    def loss(self, truth: Action) -> Tensor: ...

    @abstractmethod
    def best(self) -> Action: ...

    @abstractmethod
    def chance_near(self, positions: Tensor, radius: float) -> Tensor:
        """The probability [B] that it gives to the ball around each of the `positions` [B, 3]."""

    def spread_at(self, position: Tensor) -> float:
        """The scale of the error, in metres, that it expects of a goal near `position` [3]."""
        return _CELL_SPREAD

    def runners_up(self) -> list[tuple[Action, float]]:
        """Other goals of a batch of one, each with its probability over that of the best."""
        return []

    def pooled(self, samplings: int) -> Self:
        """Merge each run of `samplings` predictions, all for one scene, into one mixture."""
        return self.map(lambda tensor: tensor.unflatten(0, (-1, samplings)).flatten(1, 2))
