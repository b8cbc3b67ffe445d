"""A task's variations: taking them in turn, and saying which ones a folder of demos lacks."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import Any

import gymnasium

from envs.faults import scene_faults
from envs.simulator import Simulator
from maniegs.base.arrays import Array
from maniegs.base.errors import SimulatorError
from maniegs.data.episode_file import read_episode
from maniegs.evaluation.rollout import Env

_MAX_NAMED = 3  # each takes a scene to be laid out


class InVariation(gymnasium.Wrapper[Any, Array, Any, Array]):
    """An environment in which every seed gives the one variation."""

    def __init__(self, env: Env, variation: int) -> None:
        super().__init__(env)
        self._variation = variation

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        return self.env.reset(seed=seed, options={**(options or {}), "variation": self._variation})


def cycled_variation(index: int, count: int, order: str) -> int:
    """Shuffled by `order`: neighbours often share a colour, and a few demos should get many."""
    return Random(order).sample(range(count), count)[index % count]


def missing_variations(simulator: Simulator, tasks: Sequence[str], data: Path) -> Iterator[str]:
    """A sentence for each task of which `data` lacks a variation."""
    for task in tasks:
        held = {read_episode(path).variation for path in (data / task).glob("episode_*.h5")}
        with simulator.make(task, simulator.cameras[:1]) as env:
            count = simulator.variation_count(env, task)
            if missing := sorted(set(range(count)) - held):
                names = [_named(env, variation) for variation in missing[:_MAX_NAMED]]
                listed = ", ".join([*names, *map(str, missing[_MAX_NAMED:])])
                yield f"{task}: no demo of {len(missing)} of its {count} variations: {listed}"


def _named(env: Env, variation: int) -> str:
    with suppress(SimulatorError), scene_faults(env):  # the number will do
        _, start = InVariation(env, variation).reset(seed=0)
        return f"{variation} ('{start['instructions'][0]}')"
    return str(variation)
