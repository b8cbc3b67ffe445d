"""The network with heads that render the scene and its future, and so shape its features.

The encoder has read the sentence, so they foresee what a demo does, and not what an action does.
"""

from torch import nn

from agents.config import AgentConfig
from agents.network.network import Network
from agents.paper.future import EquivariantFutureHead
from agents.paper.plain import PlainFutureHead
from agents.paper.regressor import GaussianRegressor

AUXILIARY_WEIGHTS = ("regressor.", "dynamics.")  # how their names begin


class AuxiliaryNetwork(Network):
    def __init__(self, config: AgentConfig, text_width: int, head: nn.Module) -> None:
        super().__init__(config, text_width, head)
        self.regressor = GaussianRegressor(config.encoder, config.world)
        dynamics = EquivariantFutureHead if config.world.equivariant_dynamics else PlainFutureHead
        self.dynamics = dynamics(config.encoder, config.world)
