"""How well `ignore_collisions` marks the motions that the physics had in contact.

python -m benchmarks.teleoperation.contacts [EPISODES_A_TASK] [test|val]
"""

import sys
from itertools import pairwise
from pathlib import Path

import numpy as np

from benchmarks.teleoperation.person import Person, demonstrate
from envs.tabletop.tasks import PAPER_TASKS
from maniegs.base.tables import format_table
from maniegs.demos.writing import demo_episode
from maniegs.evaluation.scenes import scene_seed


def flags_and_truth(demo, fps):
    """For each motion: whether it is flagged, and whether there was contact in any frame of it."""
    episode = demo_episode(Path("demo"), demo.stream, "task", fps=fps)
    truth = [demo.touching[first : last + 1].any() for first, last in pairwise(episode.stops)]
    return np.array([episode.ignore_collisions[episode.keyframes] > 0, truth])


def row(name, flags, truth):
    return [name, *(f"{flags[own].sum()} of {own.sum()}" for own in (truth, ~truth))]


if __name__ == "__main__":
    episodes, split = int(sys.argv[1]) if sys.argv[1:] else 3, (sys.argv[2:] or ["test"])[0]
    found = {}
    for task in PAPER_TASKS:
        seeds = [scene_seed(split, 0, task, index, 0) for index in range(episodes)]
        demos = (demonstrate(task, seed, Person(fps=10), ["front"]) for seed in seeds)
        found[task] = np.hstack([flags_and_truth(demo, 10) for demo in demos])
    found["all"] = np.hstack(list(found.values()))
    rows = [row(name, *pair) for name, pair in found.items()]
    print(format_table(["task", "flagged, of those in contact", "flagged, of the free"], rows))
