"""An action from a raw frame, beside PerceiverIO at ManiGaussian's sizes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch
from perceiver_pytorch import PerceiverIO

from agents import Agent, load_agent
from agents.checkpoint import read_policies
from benchmarks.speed.timing import Ratio, medians, spread
from maniegs.data.episode import Episode
from maniegs.data.observation import Observation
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

    policy = read_policies(read_checkpoint(SHIPPED), torch.device("cpu"))[0]
    agents = {
        "agent.decide": agent,
        "the same with no world model": Agent([replace(policy, world=None)]),
        "the same with no templates either": Agent([replace(policy, world=None, templates=())]),
    }

    def act(actor: Agent, runs: list[list[Observation]]) -> None:
        for observations in runs:
            actor.reset()
            for observation in observations:
                actor.decide(observation)

    acting = (partial(act, each, steps) for each in agents.values())
    theirs, *ours = medians(
        torch.no_grad()(lambda: peer(tokens, queries=tokens)), *acting, rounds=3
    )
    for name, own in zip(agents, ours, strict=True):
        yield Ratio(f"PerceiverIO / {name}", theirs, own / sum(map(len, steps)), at_least=100)

    small = [observations[0] for observations in steps]
    large = [
        seen | {"cameras": {"front": enlarged(seen["cameras"]["front"], 720, 1280)}}
        for seen in small
    ]
    sizes = medians(*(partial(act, agent, [[seen] for seen in each]) for each in (large, small)))
    yield Ratio(
        "An action from 1280x720 / from 128x128", *(s / len(small) for s in sizes), at_most=3
    )
