"""How often the steps of recorded demos, in which nothing fails, are a surprise.

python -m benchmarks.world_model.false_alarms RUN DATA
"""

from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import typer

from agents import load_world_model
from maniegs.base.tables import format_table
from maniegs.data.dataset import read_dataset
from maniegs.world_model.surprise import SURPRISING, surprise_at


def main(run: Path, data: Path) -> None:
    world, flags = load_world_model(run), defaultdict(list)
    for episode in read_dataset(data):
        sights = (world.look(episode.observation(stop, world.cameras)) for stop in episode.stops)
        for step, (now, then) in enumerate(pairwise(sights)):
            expected = world.step(world.with_grasp(now.state), episode.command(step))
            flags[episode.task].append(surprise_at(expected, then).size > SURPRISING)
    flags["all"] = [flag for own in flags.values() for flag in own]
    rows = [[task, sum(own), len(own)] for task, own in flags.items()]
    print(format_table(["task", "flagged", "steps"], rows))


if __name__ == "__main__":
    typer.run(main)
