"""Training a world model: first what the fingers hold, then how bodies move."""

from collections.abc import Sequence
from math import ceil

import numpy as np
from torch import nn

from maniegs.base.console import track
from maniegs.training.config import TrainConfig
from maniegs.training.optimizers import Optimizers
from maniegs.world_model.learning.datasets import (
    GraspDataset,
    MotionDataset,
    grasp_dataset,
    motion_dataset,
)
from maniegs.world_model.learning.outcomes import Outcome
from maniegs.world_model.model import WorldModel


def fit_world(world: WorldModel, outcomes: Sequence[Outcome]) -> None:
    """A part that the outcomes teach nothing goes by geometry alone, as it does untrained."""
    rng, steps = np.random.default_rng(world.config.seed), world.config.dynamics.steps
    if grasps := grasp_dataset(outcomes, rng):
        _learn(world.network.grasp, grasps, ceil(steps / 2), rng, "Learning grasps")
    if motions := motion_dataset(outcomes, world, rng):
        _learn(world.network.dynamics, motions, steps, rng, "Learning motion")


def _learn(
    part: nn.Module,
    dataset: GraspDataset | MotionDataset,
    steps: int,
    rng: np.random.Generator,
    title: str,
) -> None:
    """It takes about a minute, so it keeps no state to resume from."""
    recipe = TrainConfig(
        steps=steps,
        batch_size=1,
        optimizer="muon",
        learning_rate=4e-3,
        weight_decay=0.1,
        schedule="trapezoid",
        warmup_steps=steps // 20,
        max_gradient_norm=1.0,
        mixed_precision=False,
        log_every=steps,
        checkpoint_every=steps,
        validate_every=steps,
    )
    optimizers = Optimizers(part, recipe)
    for step in track(range(steps), title):
        part.zero_grad()
        dataset.loss(part, rng).backward()
        nn.utils.clip_grad_norm_(part.parameters(), recipe.max_gradient_norm)
        optimizers.step(step)
