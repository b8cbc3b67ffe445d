"""One step's training data."""

from dataclasses import dataclass

from torch import Tensor

from agents.network.heads.prediction import Action
from agents.network.network import Inputs
from agents.paper.targets import TargetView
from maniegs.base.records import TensorRecord
from maniegs.geometry.rigid import Pose
from maniegs.perception.frame import Cloud


@dataclass(frozen=True, eq=False)
class WorldBatch(TensorRecord):
    """What the auxiliary heads need, for the first few samples of a batch."""

    cloud: Cloud
    view: TargetView
    next_cloud: Cloud
    next_view: TargetView

    def __len__(self) -> int:
        return len(self.cloud.parts)

    def transformed(self, motion: Pose) -> "WorldBatch":
        return WorldBatch(*(part.transformed(motion) for part in vars(self).values()))


@dataclass(frozen=True, eq=False)
class Batch(TensorRecord):
    inputs: Inputs
    action: Action
    acts: Tensor  # [B], 1 where that action is to be learned
    done: Tensor  # [B]
    world: WorldBatch | None
