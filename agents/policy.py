"""All that one training run has learned, from its network to its world model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from agents.config import AgentConfig
from agents.decision.terms import DEFAULT_WEIGHTS, Terms
from agents.language.encoder import TextEncoder
from agents.motions.motion import Motion
from agents.network.heads.prediction import Action, Prediction
from agents.network.heads.votes import VotesHead
from agents.network.network import UNKNOWN_STEP, Inputs, Network
from agents.paper.auxiliary import AuxiliaryNetwork
from agents.paper.discrete import DiscreteHead
from agents.repertoire import Repertoire, Skill
from agents.task_model.model import TaskModel, motions_of
from agents.templates.template import Template, request_in
from maniegs.equivariant.block import Tokens
from maniegs.perception.frame import Cloud, Frame, PatchScene
from maniegs.perception.perception import Perception
from maniegs.world_model.action import GripperMotion
from maniegs.world_model.model import WorldModel


def new_network(config: AgentConfig, text_width: int) -> Network:
    """With the heads that the settings ask for, and weights drawn from their seed."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(config.seed)
        head = (
            VotesHead(config.encoder, config.policy)
            if config.policy.head == "votes"
            else DiscreteHead(config.encoder, config.scene)
        )
        return (AuxiliaryNetwork if config.world_samples else Network)(config, text_width, head)


@dataclass(frozen=True, eq=False)
class Policy:
    config: AgentConfig
    text: TextEncoder
    network: Network
    device: torch.device
    repertoire: Repertoire | None = None
    task_models: Sequence[TaskModel] = ()
    # Checkpoints up to format 6 have these in their place.
    templates: Sequence[Template] = ()
    motions: Sequence[Motion] = ()
    world: WorldModel | None = None
    weights: Terms = DEFAULT_WEIGHTS  # of the decision
    table_rise: float = 0.0  # metres above the table of its demos

    @classmethod
    def untrained(cls, config: AgentConfig, device: torch.device) -> "Policy":
        text = TextEncoder(config.text)
        return cls(config, text, new_network(config, text.width).to(device), device)

    @property
    def skills(self) -> list[Skill]:
        return self.repertoire.skills if self.repertoire else []

    @property
    def perception(self) -> Perception:
        return Perception(self.config.scene)

    @property
    def asks_network(self) -> bool:
        return not self.task_models or any(each.asks_network for each in self.task_models)

    def on_table_at(self, height: float) -> "Policy":
        """With all that it has learned of heights moved along with the table."""
        rise = height - (self.config.scene.table_height or 0)
        templates = [
            each if each.unique_at is None else replace(each, unique_at=each.unique_at + rise)
            for each in self.templates
        ]
        config = replace(self.config, scene=replace(self.config.scene, table_height=height))
        return replace(
            self,
            config=config,
            templates=templates,
            motions=[each.raised(rise) for each in self.motions],
            task_models=[each.raised(rise) for each in self.task_models],
            table_rise=self.table_rise + rise,
        )

    def leading_models_for(self, sentence: str) -> list[TaskModel]:
        request = request_in(sentence)
        return [m for m in self.task_models if request in m.requests and m.leads]

    def templates_for(self, sentence: str) -> list[Template]:
        request = request_in(sentence)
        return [each for each in self.templates if request in each.requests]

    def motions_for(self, sentence: str) -> list[Motion]:
        request = request_in(sentence)
        every = [*self.motions, *motions_of(self.task_models)]
        return [each for each in every if request in each.requests]

    @torch.no_grad()  # in inference mode, roma would cache constants that block gradients
    def predict(self, frame: Frame, instruction: str, step: int) -> tuple[Prediction, Tokens]:
        """The network's mixture over all samplings, as a batch of one; and the first's tokens."""
        prediction, tokens, _ = self.network(self._inputs(frame, instruction, step))
        return prediction.pooled(self.config.policy.samplings), tokens.first(1)

    @torch.no_grad()
    def done_logit(self, frame: Frame, instruction: str) -> float:
        """The log odds that the request is fulfilled. The network is not told the step."""
        if not self.config.policy.done:
            return -np.inf
        logits = self.network(self._inputs(frame, instruction, UNKNOWN_STEP)).done_logits
        return float(logits.mean())

    def _inputs(self, frame: Frame, instruction: str, step: int) -> Inputs:
        scene, samplings = self.config.scene, self.config.policy.samplings
        rng = np.random.default_rng(abs(step))  # a policy stuck on one frame looks at it afresh
        patches = PatchScene.stack([frame.scene(scene, rng) for _ in range(samplings)])
        return Inputs(
            scene=replace(patches, base=patches.base + self.table_rise * patches.up),
            words=self.text([instruction] * samplings),
            steps=torch.full((samplings,), step),
        ).to(self.device)

    @torch.no_grad()
    def imagine(
        self, frame: Frame, tokens: Tokens, actions: Sequence[Action], rng: np.random.Generator
    ) -> list[Cloud]:
        """The frame's Gaussians as they are, and then as each of the actions would leave them."""
        assert isinstance(self.network, AuxiliaryNetwork)
        seeds = frame.resampled(min(len(frame.cloud.parts), self.config.scene.gaussians), rng)
        static, _ = self.network.regressor(seeds[None].to(self.device), tokens)
        commands = [GripperMotion(frame.gripper, action.pose, action.opens) for action in actions]
        moved = [self.network.dynamics(static, tokens, c[None].to(self.device)) for c in commands]
        return [cloud[0] for cloud in (static, *moved)]
