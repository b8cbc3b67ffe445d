"""The errors of a checkpoint's policy and world model on recorded episodes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch

from agents.learning.action_errors import ActionTally
from agents.learning.transitions import recorded_action
from agents.policy import Policy
from maniegs.base.console import track
from maniegs.data.dataset import read_dataset
from maniegs.data.episode import Episode
from maniegs.evaluation.leaks import warn_if_trained_on
from maniegs.perception.frame import Cloud
from maniegs.training.checkpoint import read_checkpoint
from maniegs.world_model.metrics import FOREGROUND, OBJECTS, NextFrame, an_object_moves

_PREDICTIONS = ("predicted", "static", "shuffled")


def score(run: Path, data: Path, device: torch.device) -> dict[str, Any]:
    """Judge every step from a keyframe, or an episode's start, to the next keyframe."""
    checkpoint = read_checkpoint(run)
    episodes = read_dataset(data)
    fingerprints = [episode.fingerprint() for episode in episodes]
    leaked = warn_if_trained_on(checkpoint.description["trained_on"], fingerprints)
    policy = Policy.from_checkpoint(checkpoint, device)
    rng = np.random.default_rng(0)
    others = _other_steps(episodes, rng)

    errors = ActionTally()
    foreground, objects = _Tally(), _Tally()
    perception = policy.perception
    for episode in track(episodes, "Scoring"):
        seen = [episode.observation(frame, perception.config.cameras) for frame in episode.stops]
        for step, (now, then) in enumerate(pairwise(map(perception.first_view, seen))):
            frame = perception.frame(seen[step])
            chosen, tokens = policy.decide(frame, seen[step]["instruction"], step)
            recorded = recorded_action(episode, episode.keyframes[step])
            errors.add(episode.task, chosen, recorded, was_open=seen[step]["gripper_open"] > 0.5)

            actions = [recorded, recorded_action(*next(others[episode.task]))]
            static, predicted, shuffled = policy.imagine(frame, tokens, actions, rng)
            imagined = dict(zip(_PREDICTIONS, (predicted, static, shuffled), strict=True))
            foreground.add(imagined, NextFrame.between(now, then, FOREGROUND))
            if an_object_moves(now, then):
                objects.add(imagined, NextFrame.between(now, then, OBJECTS))

    return {
        **errors.figures(),
        "episodes": len(episodes),
        "episodes_trained_on": leaked,
        "world_model": foreground.means(),
        "world_model_objects": objects.means(),
        "samples_with_moving_objects": len(objects.rows["static"]),
    }


def _other_steps(
    episodes: Sequence[Episode], rng: np.random.Generator
) -> dict[str, Iterator[tuple[Episode, int]]]:
    """For each task's keyframes in turn, another keyframe of that task."""
    steps: dict[str, list[tuple[Episode, int]]] = defaultdict(list)
    for episode in episodes:
        steps[episode.task] += [(episode, keyframe) for keyframe in episode.keyframes]
    others = {}
    for task, own in steps.items():
        distances = rng.integers(1, max(2, len(own)), len(own))
        others[task] = iter([own[(index + far) % len(own)] for index, far in enumerate(distances)])
    return others


class _Tally:
    """The figures of each kind of prediction, step by step."""

    def __init__(self) -> None:
        self.rows: dict[str, list[dict[str, float]]] = {name: [] for name in _PREDICTIONS}

    def add(self, imagined: dict[str, Cloud], truth: NextFrame) -> None:
        for name, cloud in imagined.items():
            if compared := truth.compare(cloud):
                self.rows[name].append(compared)

    def means(self) -> dict[str, dict[str, float | None]]:
        return {
            name: {
                figure: float(np.mean([row[figure] for row in rows])) if rows else None
                for figure in ("psnr", "chamfer_m")
            }
            for name, rows in self.rows.items()
        }
