"""The time for ten times as many Gaussians, pixels and episodes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import sqrt

import torch

from agents.config import load_config
from agents.learning.episodes import suited_to
from agents.learning.transitions import training_transitions
from benchmarks.speed.rendering import rendering, scene_of
from benchmarks.speed.timing import Ratio, medians
from benchmarks.speed.training import CPU, empty_cache
from maniegs import Gaussians
from maniegs.data.episode import Episode


def measure(episodes: Sequence[Episode]) -> Iterator[Ratio]:
    gaussians, camera = scene_of(episodes[0])
    more = Gaussians.concatenate([gaussians] * 10)
    more = replace(more, means=more.means + 0.005 * torch.randn_like(more.means))
    finer = camera.resized(*(round(sqrt(10) * side) for side in (camera.height, camera.width)))
    base, crowded, large = medians(
        rendering(gaussians, camera), rendering(more, camera), rendering(gaussians, finer)
    )
    yield Ratio("render: 10 times the Gaussians", crowded, base, at_most=12)
    yield Ratio("render: 10 times the pixels", large, base, at_most=12)

    config, episode = suited_to(load_config("cpu", ["loss.semantic=0"]), episodes), episodes[0]
    # Each copy differs a little, or the cache would serve all but the first.
    copies = [replace(episode, base_pose=episode.base_pose + 1e-9 * n) for n in range(20)]

    def prepare(count: int) -> None:
        with empty_cache() as store:
            training_transitions(copies[:count], config, CPU, store)

    many, few = medians(lambda: prepare(20), lambda: prepare(2), rounds=3)
    yield Ratio("preparing: 10 times the episodes", many, few, at_most=12)
