"""`agent.act` from a raw frame, beside PerceiverIO at ManiGaussian's sizes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import torch
from perceiver_pytorch import PerceiverIO

from agents import Agent, load_agent
from agents.config import load_config
from agents.policy import Policy
from benchmarks.speed.timing import Ratio, medians, spread
from maniegs.data.episode import Episode
from maniegs.disturbances.sensor import enlarged
from maniegs.training.checkpoint import read_checkpoint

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

    # The shipped weights, with the perception that a new run gets.
    policy = Policy.from_checkpoint(read_checkpoint(SHIPPED), torch.device("cpu"))
    agent = Agent(replace(policy, config=replace(policy.config, scene=load_config("cpu").scene)))
    small = [observations[0] for observations in steps]
    large = [
        seen | {"cameras": {"front": enlarged(seen["cameras"]["front"], 720, 1280)}}
        for seen in small
    ]
    sizes = medians(*(lambda each=each: list(map(agent.decide, each)) for each in (large, small)))
    yield Ratio(
        "An action from 1280x720 / from 128x128", *(s / len(small) for s in sizes), at_most=3
    )
