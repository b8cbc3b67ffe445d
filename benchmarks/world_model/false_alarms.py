"""How often the steps of recorded demos, in which nothing fails, are a surprise.

python -m benchmarks.world_model.false_alarms RUN DATA
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import typer

from agents import load_world_model
from agents.acting.foresight import Foresight
from agents.migration import stored_config
from maniegs.base.tables import format_table
from maniegs.data.dataset import read_dataset
from maniegs.data.episode import Episode
from maniegs.perception.perception import Perception
from maniegs.training.checkpoint import read_checkpoint
from maniegs.world_model.model import WorldModel


def surprises(world: WorldModel, perception: Perception, episode: Episode) -> Iterator[bool]:
    """After each step, as an agent with this `perception` would see it."""
    foresight = Foresight(world, perception)
    for step, stop in enumerate(episode.stops):
        seen = episode.observation(stop, perception.config.cameras)
        views = perception.views(seen)
        warnings = foresight.look(seen, views, perception.fused(views, seen))
        if step:
            yield bool(warnings)
        if step < len(episode.keyframes):
            foresight.expect(episode.command(step))


def main(run: Path, data: Path) -> None:
    world, flags = load_world_model(run), defaultdict(list)
    perception = Perception(stored_config(read_checkpoint(run)).scene)
    for episode in read_dataset(data):
        flags[episode.task] += surprises(world, perception, episode)
    flags["all"] = [flag for own in flags.values() for flag in own]
    rows = [[task, sum(own), len(own)] for task, own in flags.items()]
    print(format_table(["task", "flagged", "steps"], rows))


if __name__ == "__main__":
    typer.run(main)
