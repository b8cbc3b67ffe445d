"""`agent.act` from a raw frame, beside PerceiverIO at ManiGaussian's sizes."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from perceiver_pytorch import PerceiverIO

from agents import load_agent
from benchmarks.speed.timing import Ratio, medians, spread
from maniegs.data.episode import Episode

SHIPPED = Path(__file__).parents[2] / "checkpoints/rlbench-cpu"


def measure(episodes: Sequence[Episode]) -> Iterator[Ratio]:
    agent = load_agent(SHIPPED, "cpu")
    steps = [
        [episode.observation(frame, agent.cameras) for frame in episode.stops[:-1]]
        for episode in spread(episodes, 8)
    ]
    peer = PerceiverIO(
        depth=6, dim=256, queries_dim=256, num_latents=2048, latent_dim=512, cross_heads=1
    ).eval()
    tokens = torch.randn(1, 20**3 + 77, 256)

    def act() -> None:
        for observations in steps:
            agent.reset()
            for observation in observations:
                agent.act(observation)

    theirs, ours = medians(torch.no_grad()(lambda: peer(tokens, queries=tokens)), act, rounds=3)
    yield Ratio("PerceiverIO / agent.act", theirs, ours / sum(map(len, steps)), at_least=100)
