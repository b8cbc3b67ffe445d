"""Noting what the demos say and show.

For a checkpoint of an earlier release: python -m agents.learning.repertoire RUN DATA
"""

import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
from scipy.spatial.distance import cdist

from agents.language.grounding import nearest_gap
from agents.language.matching import colours_of
from agents.language.palette import Palette
from agents.learning.transitions import Transition, by_episode, keyframe_transitions
from agents.migration import stored_config
from agents.novelty import outline, usual_colours
from agents.repertoire import Repertoire, Skill, write_beside
from maniegs.base.console import errors_as_messages, say
from maniegs.base.errors import InputError
from maniegs.data.dataset import read_dataset
from maniegs.data.episode import Episode
from maniegs.perception.config import SceneConfig
from maniegs.perception.perception import Perception
from maniegs.training.checkpoint import read_checkpoint

_DEMOS, _STEPS = 20, 8  # of a task and of a demo, whose scenes are noted
_IMAGES = 48
_LEAST_SPREAD = 0.4  # a few demos are more alike than the scenes to come

Item = TypeVar("Item")


def repertoire_of(
    episodes: Sequence[Episode], transitions: Sequence[Transition], config: SceneConfig
) -> Repertoire:
    """`transitions` are those of the episodes, in their order."""
    by_task = defaultdict(list)
    for demo in zip(episodes, by_episode(transitions), strict=True):
        by_task[demo[0].task].append(demo)
    views = [e.observation(0, config.cameras)["cameras"] for e in _spread_out(episodes, _IMAGES)]
    return Repertoire(
        [_skill(demos, config) for demos in by_task.values()],
        {name: usual_colours([view[name]["rgb"] for view in views]) for name in config.cameras},
    )


def _skill(demos: Sequence[tuple[Episode, Sequence[Transition]]], config: SceneConfig) -> Skill:
    perception, outlines, owners = Perception(config), [], []
    misses = defaultdict(list)
    for index, (demo, steps) in enumerate(_spread_out(demos, _DEMOS)):
        if named := colours_of(demo.instructions[0]):
            image = perception.first_view(demo.observation(0, config.cameras[:1])).rgb
            palette = Palette.of(steps[0].now.frame, image)
            for colour in named:
                misses[colour.name].append(nearest_gap(colour.name, palette))
        for step in _spread_out(steps, _STEPS):
            outlines.append(outline(step.now.frame, config.table_height).round(2).tolist())
            owners.append(index)
    gaps = np.where(np.equal.outer(owners, owners), np.inf, cdist(outlines, outlines)).min(1)
    spread = max(_LEAST_SPREAD, np.quantile(gaps, 0.95) if len(demos) > 1 else 0)
    instructions = dict.fromkeys(tuple(demo.instructions) for demo, _ in demos)
    looseness = {name: round(float(np.median(each)), 3) for name, each in misses.items()}
    return Skill([*map(list, instructions)], outlines, round(float(spread), 2), looseness)


def _spread_out(items: Sequence[Item], most: int) -> list[Item]:
    return [items[i] for i in np.linspace(0, len(items) - 1, min(most, len(items))).astype(int)]


def _add_beside(run: Path, data: Path) -> None:
    checkpoint = read_checkpoint(run)
    trained_on = set(checkpoint.description["trained_on"])
    if not (episodes := [e for e in read_dataset(data) if e.fingerprint() in trained_on]):
        raise InputError(f"{data}: holds none of the demos that {run} was trained on")
    config = stored_config(checkpoint)
    steps = [step for episode in episodes for step in keyframe_transitions(episode, config)]
    repertoire = repertoire_of(episodes, steps, config.scene)
    say(f"Wrote {write_beside(checkpoint, repertoire)}")


if __name__ == "__main__":
    with errors_as_messages():
        if len(sys.argv) != 3:
            raise InputError("give the checkpoint and the folder of its demos")
        _add_beside(*map(Path, sys.argv[1:]))
