"""A network with its text model and settings: from a prepared frame to an action."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from agents.acting.limits import bounds, straightened
from agents.config import AgentConfig
from agents.migration import stored_config, with_current_names
from agents.network.heads.prediction import Action
from agents.network.language import TextEncoder
from agents.network.network import Inputs, Network
from maniegs.equivariant.block import Tokens
from maniegs.perception.choice import perception_for
from maniegs.perception.frame import Cloud, Frame, Scene
from maniegs.perception.perception import Perception
from maniegs.training.checkpoint import Checkpoint
from maniegs.world_model.dynamics import GripperMotion


@dataclass(frozen=True, eq=False)
class Policy:
    config: AgentConfig
    text: TextEncoder
    network: Network
    device: torch.device

    @classmethod
    def untrained(cls, config: AgentConfig, device: torch.device) -> "Policy":
        text = TextEncoder(config.text)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(config.seed)
            network = Network(config, text.width)
        return cls(config, text, network.to(device), device)

    @classmethod
    def from_checkpoint(cls, checkpoint: Checkpoint, device: torch.device) -> "Policy":
        policy = cls.untrained(stored_config(checkpoint), device)
        with_current_names(checkpoint).load_into(policy.network)
        return policy

    @property
    def perception(self) -> Perception:
        return perception_for(self.config.scene)

    @torch.no_grad()  # in inference mode, roma would cache constants that no gradient can pass
    def decide(self, frame: Frame, instruction: str, step: int) -> tuple[Action, Tokens]:
        """The action, on the CPU and with no batch axis, and the tokens of one sampling."""
        scene, samplings = self.config.scene, self.config.policy.samplings
        rng = np.random.default_rng(step)  # a policy stuck on one frame looks at it afresh
        inputs = Inputs(
            scene=Scene.stack([frame.scene(scene, rng) for _ in range(samplings)]),
            words=self.text([instruction] * samplings),
            steps=torch.full((samplings,), step),
        )
        action, tokens = self._choose(inputs.to(self.device))
        action = action[0].to("cpu")
        if self.config.policy.withdraw_straight:
            action = straightened(action, frame)
        position = action.pose.position.clamp(*map(torch.from_numpy, bounds(self.config)))
        pose = replace(action.pose, position=position)
        return replace(action, pose=pose), tokens.first(1)

    def _choose(self, samplings: Inputs) -> tuple[Action, Tokens]:
        prediction, tokens = self.network(samplings)
        return prediction.pooled(len(samplings.steps)).best(), tokens

    @torch.no_grad()
    def imagine(
        self, frame: Frame, tokens: Tokens, actions: Sequence[Action], rng: np.random.Generator
    ) -> list[Cloud]:
        """The frame's Gaussians as they are, and then as each of the actions would leave them."""
        seeds = frame.resampled(min(len(frame.cloud.parts), self.config.scene.gaussians), rng)
        static, _ = self.network.regressor(seeds[None].to(self.device), tokens)
        commands = [
            GripperMotion(frame.gripper, action.pose, action.flags[0]) for action in actions
        ]
        moved = [self.network.dynamics(static, tokens, c[None].to(self.device)) for c in commands]
        return [cloud[0] for cloud in (static, *moved)]
