"""How often the steps of recorded demos, in which nothing fails, are a surprise.

python -m benchmarks.world_model.false_alarms RUN DATA
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import torch
import typer

from agents.checkpoint import read_policies
from agents.decision.monitor import Monitor
from agents.policy import Policy
from maniegs.base.tables import format_table
from maniegs.data.dataset import read_dataset
from maniegs.data.episode import Episode
from maniegs.scene.scene import Scene
from maniegs.training.checkpoint import read_trained


def surprises(policy: Policy, episode: Episode) -> Iterator[bool]:
    """After each step, as the policy's agent would see it."""
    monitor = Monitor(policy.config, policy.world)
    for step, stop in enumerate(episode.stops):
        scene = Scene(episode.observation(stop, policy.config.scene.cameras), policy.perception)
        if step:
            yield bool(monitor.failures(scene))
        if step < len(episode.keyframes):
            monitor.expect(scene, episode.command(step))


def main(run: Path, data: Path) -> None:
    policy, flags = read_policies(read_trained(run), torch.device("cpu"))[0], defaultdict(list)
    for episode in read_dataset(data):
        flags[episode.task] += surprises(policy, episode)
    flags["all"] = [flag for own in flags.values() for flag in own]
    rows = [[task, sum(own), len(own)] for task, own in flags.items()]
    print(format_table(["task", "flagged", "steps"], rows))


if __name__ == "__main__":
    typer.run(main)
