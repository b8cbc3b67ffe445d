"""Where the time of a full training step goes, and that of starting again."""

import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from unittest.mock import patch

import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.flop_counter import FlopCounterMode

from agents.config import AgentConfig, load_config
from agents.learning.episodes import suited_to
from agents.learning.objective import losses
from agents.learning.sampler import Sampler
from agents.learning.transitions import Transition, training_transitions
from agents.policy import Policy
from benchmarks.speed.timing import Ratio, medians, seconds, spread
from maniegs.data.episode import Episode
from maniegs.training.cache import Cache
from maniegs.training.launch import work_together
from maniegs.training.loop import take_step
from maniegs.training.optimizers import Optimizers

CPU = torch.device("cpu")
_SIDE = 2048  # of the large matrix product


@contextmanager
def empty_cache() -> Iterator[Cache]:
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, MANIEGS_CACHE=folder):
        yield Cache(Path(folder))


def stepping(
    transitions: list[Transition], config: AgentConfig, device: torch.device = CPU
) -> tuple[Callable[[], None], Callable[[], object]]:
    """A whole step, and the drawing of its batch alone."""
    policy = Policy.untrained(config, device)
    network, sampler = policy.network, Sampler(transitions, policy.text, config)
    optimizers, steps, draws = Optimizers(network, config.train), count(), count()
    for warming in range(100):  # in a real run, the sentences are soon all encoded
        sampler.batch(warming)

    def step_losses(now: int) -> dict[str, Tensor]:
        return losses(network, sampler.batch(now).to(device), config.loss, now)

    def step() -> None:
        take_step(network, step_losses, optimizers, next(steps))

    return step, lambda: sampler.batch(next(draws))


def _step_seconds(transitions: list[Transition], config: AgentConfig) -> float:
    return medians(stepping(transitions, config)[0], rounds=15)[0]


def measure(episodes: Sequence[Episode]) -> Iterator[Ratio]:
    chosen = spread(episodes, 16)
    config = suited_to(load_config("cpu", ["data.coarse_share=0", "loss.world_samples=2"]), chosen)
    with empty_cache() as store:
        first, again = (
            seconds(lambda: training_transitions(chosen, config, CPU, store)) for _ in range(2)
        )
        transitions = training_transitions(chosen, config, CPU, store)
        step, draw = stepping(transitions, config)
        action_step, _ = stepping(
            transitions, replace(config, loss=replace(config.loss, world_samples=0))
        )
        matrix = torch.randn(_SIDE, _SIDE)
        whole, action, drawing, product = medians(
            step, action_step, draw, lambda: matrix @ matrix, rounds=15
        )
        shared = work_together(partial(_step_seconds, transitions, config), 2)
        # The counter knows no fused attention on the CPU.
        with sdpa_kernel(SDPBackend.MATH), FlopCounterMode(display=False) as counter:
            step()
    rates = counter.get_total_flops() / whole / 1e9, 2 * _SIDE**3 / product / 1e9
    yield Ratio("a step: two processes / one", shared, whole, at_most=0.6)
    yield Ratio("a step: all losses / the action's alone", whole, action, at_most=1.5)
    yield Ratio("arithmetic: a step / a matrix product", *rates, at_least=0.35, unit="GFLOP/s")
    yield Ratio("drawing a batch / the whole step", drawing, whole, at_most=0.1)
    yield Ratio("preparing: again / the first time", again, first, at_most=0.05)
