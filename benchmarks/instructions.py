"""Does naming another colour or drawer, in a recorded RLBench scene, change the target?

    python benchmarks/instructions.py RUN DATA

It asks for one action in each episode: the first that depends on the word.
"""

import sys
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import torch

from agents.checkpoint import read_policies
from agents.language.colour_words import COLOUR_WORD
from agents.learning.augment.marks import aimed_elsewhere
from agents.learning.transitions import Transition, keyframe_transitions
from agents.policy import Policy
from maniegs.base.tables import format_table
from maniegs.data.colours import COLOURS
from maniegs.data.dataset import read_dataset
from maniegs.gaussians.harmonics import to_rgb
from maniegs.training.checkpoint import read_checkpoint

# The step that heads for the named thing, and the height of that thing's top in metres.
COLOUR_TASKS = {"close_jar": (3, 0.107), "push_buttons": (0, 0.018), "stack_blocks": (0, 0.048)}
DRAWER_TASKS = {"open_drawer": 0, "put_item_in_drawer": 1}
DRAWERS = {"bottom": 0.163, "middle": 0.283, "top": 0.403}  # their handles' heights
DRAG_TASK, DRAG_STEP = "reach_and_drag", 3
NEAR = 0.03


def target(policy: Policy, sample: Transition, sentence: str) -> torch.Tensor:
    return policy.predict(sample.now.frame, sentence, sample.step)[0].best()[0].pose.position


def other_colour(sample: Transition, height: float) -> tuple[str, torch.Tensor]:
    """The commonest unnamed colour of level surfaces at `height`, and its points."""
    gaussians = sample.now.frame.objects
    at_height = (gaussians.means[:, 2] - height).abs() < 0.006
    apart = (gaussians.means - sample.action.pose.position)[:, :2].norm(dim=-1) > 2 * NEAR
    tops = gaussians[at_height & apart & (gaussians.axes()[:, 2, 2] > 0.95)]
    nearest = torch.cdist(to_rgb(tops.sh), torch.tensor(list(COLOURS.values()))).argmin(1)
    names = np.array(list(COLOURS))[nearest.numpy()]
    named = COLOUR_WORD.findall(sample.instructions[0])[0]
    ((name, _),) = Counter(names[names != named]).most_common(1) or [("", 0)]
    return name, tops.means[names == name]


def follows(policy: Policy, task: str, steps: list[Transition]) -> list[bool]:
    """For each other thing that can be named, whether the action then heads for it."""
    sentence = steps[0].instructions[0]
    if task in DRAWER_TASKS:
        (named,) = set(DRAWERS) & set(sentence.split())
        sample = steps[DRAWER_TASKS[task]]
        return [
            abs(target(policy, sample, sentence.replace(named, other))[2] - height) < NEAR
            for other, height in DRAWERS.items()
            if other != named
        ]
    if task == DRAG_TASK:  # the stick goes behind the cube, as seen from the named mark
        variants = aimed_elsewhere(steps, policy.config.scene).get(steps[DRAG_STEP], [])
        return [
            (target(policy, variant, variant.instructions[0]) - variant.action.pose.position).norm()
            < NEAR
            for variant in variants
        ]
    step, height = COLOUR_TASKS[task]
    name, points = other_colour(steps[step], height)
    if not name:
        return []
    chosen = target(policy, steps[step], COLOUR_WORD.sub(name, sentence, count=1))
    return [(points - chosen)[:, :2].norm(dim=-1).min() < NEAR]


def main(run: Path, data: Path) -> None:
    policy = read_policies(read_checkpoint(run), torch.device("cpu"))[0]
    outcomes = defaultdict(list)
    for episode in read_dataset(data, tasks=[*COLOUR_TASKS, *DRAWER_TASKS, DRAG_TASK]):
        steps = keyframe_transitions(episode, policy.config)
        outcomes[episode.task] += map(bool, follows(policy, episode.task, steps))
    rows = [[task, sum(followed), len(followed)] for task, followed in outcomes.items()]
    print(format_table(["task", "followed", "renamings"], rows))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
