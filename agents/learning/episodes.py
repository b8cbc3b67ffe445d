"""Which of a dataset's episodes a policy learns from, or is judged on."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np

from agents.config import AgentConfig
from maniegs.base.errors import InputError
from maniegs.data.dataset import read_dataset
from maniegs.data.episode import Episode


def first_demos(episodes: Sequence[Episode], most: int = 0) -> list[Episode]:
    """The first `most` of each task, or all for 0. Play is no demo."""
    numbers: dict[str, Iterator[int]] = defaultdict(count)
    demos = (episode for episode in episodes if not episode.is_play)
    return [demo for demo in demos if not most or next(numbers[demo.task]) < most]


def read_demos(data: Path, most: int = 0) -> list[Episode]:
    if not (demos := first_demos(read_dataset(data), most)):
        raise InputError(
            f"{data}: holds only play, which no policy should imitate. "
            "Add demos, or train the world model alone with --only-world"
        )
    return demos


def suited_to(config: AgentConfig, episodes: Sequence[Episode]) -> AgentConfig:
    """With RLBench's depth corrected, if that is left to the data and it is RLBench's."""
    if config.scene.rlbench_depth is not None:
        return config
    simulated = all(episode.from_rlbench for episode in episodes)
    return replace(config, scene=replace(config.scene, rlbench_depth=simulated))


def spread_episodes(episodes: Sequence[Episode], steps: int) -> list[Episode]:
    """An even spread of them, with about so many steps in all."""
    total = sum(len(episode.keyframes) for episode in episodes)
    count = max(1, min(len(episodes), len(episodes) * steps // total))
    return [episodes[index] for index in np.linspace(0, len(episodes) - 1, count).astype(int)]
