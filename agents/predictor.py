"""What a run foresees of recorded actions. `imagine` draws it, and `score` measures it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from agents.checkpoint import read_policies
from agents.network.heads.prediction import Action
from agents.policy import Policy
from maniegs.base.arrays import Array
from maniegs.base.errors import InputError
from maniegs.data.observation import Observation
from maniegs.perception.frame import Cloud
from maniegs.perception.perception import Perception
from maniegs.training.checkpoint import checkpoints_in, read_trained
from maniegs.world_model.clouds import imagined_clouds
from maniegs.world_model.model import WorldModel
from maniegs.world_model.storage import find_checkpoint, world_of


@dataclass(frozen=True, eq=False)
class Predictor:
    """A run has a world model, a policy, or both. A policy alone asks its auxiliary head."""

    world: WorldModel | None
    policies: list[Policy]
    trained_on: list[str]

    @classmethod
    def of(cls, run: Path, device: torch.device) -> "Predictor":
        of_world = find_checkpoint(run)
        alone = of_world and run.is_dir() and not checkpoints_in(run)
        of_policy = None if alone else read_trained(run)
        stored = [each for each in (of_policy, of_world) if each]
        return cls(
            world_of(of_world) if of_world else None,
            read_policies(of_policy, device) if of_policy else [],
            [scene for each in stored for scene in each.description["trained_on"]],
        )

    @property
    def policy(self) -> Policy | None:
        """The newest."""
        return self.policies[0] if self.policies else None

    @property
    def perception(self) -> Perception:
        model = self.world or self.policy
        assert model
        return model.perception

    @property
    def can_predict(self) -> bool:
        return bool(self.world or (self.policy and self.policy.config.world_samples))

    def clouds(self, seen: Observation, step: int, plans: Sequence[Sequence[Array]]) -> list[Cloud]:
        """The Gaussians as they are, and then as each plan of actions leaves them."""
        if self.world:
            return imagined_clouds(self.world, seen, plans)
        if any(len(plan) > 1 for plan in plans):
            raise InputError("--ahead needs a world model: add one with `train --only-world`")
        assert self.policy
        frame = self.perception.frame(seen)
        _, tokens = self.policy.predict(frame, seen["instruction"], step)
        actions = [Action.in_base(action, seen["base_pose"]) for (action,) in plans]
        return self.policy.imagine(frame, tokens, actions, np.random.default_rng(0))
