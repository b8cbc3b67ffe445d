"""The errors of a checkpoint's policy and world model on recorded episodes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch

from agents.agent import Agent
from agents.learning.action_errors import tally_actions
from agents.learning.episodes import first_demos
from agents.predictor import Predictor
from maniegs.base.arrays import Array
from maniegs.base.console import track, warn
from maniegs.data.dataset import read_dataset
from maniegs.data.episode import Episode
from maniegs.evaluation.leaks import warn_if_trained_on
from maniegs.perception.frame import Cloud
from maniegs.world_model.metrics import FOREGROUND, OBJECTS, NextFrame, an_object_moves
from maniegs.world_model.truth import motion_errors

_PREDICTIONS = ("predicted", "static", "shuffled")


def score(run: Path, data: Path, device: torch.device) -> dict[str, Any]:
    """Judge every step from a keyframe, or an episode's start, to the next keyframe."""
    predictor, episodes = Predictor.of(run, device), read_dataset(data)
    leaked = warn_if_trained_on(predictor.trained_on, [e.fingerprint() for e in episodes])
    policies, world, demos = predictor.policies, predictor.world, first_demos(episodes)
    return {
        **(_action_errors(Agent(policies), demos) if policies and demos else {}),
        "episodes": len(episodes),
        "episodes_trained_on": leaked,
        **_next_frames(predictor, episodes if predictor.can_predict else []),
        "motion": motion_errors(episodes, world) if world else {},
    }


def _action_errors(agent: Agent, demos: Sequence[Episode]) -> dict[str, Any]:
    tally = tally_actions(agent, track(demos, "Scoring actions"))
    if holds := tally.holds:
        warn(f"{len(holds)} steps are holds, which count as misses. The first is {holds[0]}")
    return tally.figures()


def _next_frames(predictor: Predictor, episodes: Sequence[Episode]) -> dict[str, Any]:
    """Likeness to the next image: a rough measure, but one that needs no simulator's truth."""
    others, perception = _other_steps(episodes, np.random.default_rng(0)), predictor.perception
    foreground, objects = _Tally(), _Tally()
    for episode in track(episodes, "Scoring predictions"):
        seen = [episode.observation(frame, perception.config.cameras) for frame in episode.stops]
        for step, (now, then) in enumerate(pairwise(map(perception.first_view, seen))):
            plans = [[episode.command(step)], [next(others[episode.task])]]
            static, predicted, shuffled = predictor.clouds(seen[step], step, plans)
            imagined = dict(zip(_PREDICTIONS, (predicted, static, shuffled), strict=True))
            foreground.add(imagined, NextFrame.between(now, then, FOREGROUND))
            if an_object_moves(now, then):
                objects.add(imagined, NextFrame.between(now, then, OBJECTS))
    return {
        "world_model": foreground.means(),
        "world_model_objects": objects.means(),
        "samples_with_moving_objects": len(objects.rows["static"]),
    }


def _other_steps(
    episodes: Sequence[Episode], rng: np.random.Generator
) -> dict[str, Iterator[Array]]:
    """For each task's steps in turn, the action of another step of that task."""
    steps: dict[str, list[Array]] = defaultdict(list)
    for episode in episodes:
        steps[episode.task] += map(episode.command, range(len(episode.keyframes)))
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
