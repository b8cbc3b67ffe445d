"""What a checkpoint's world model makes of a recorded episode, as pictures and splat files."""

import re
from pathlib import Path

import numpy as np

from agents.learning.transitions import recorded_action
from agents.policy import Policy
from maniegs.base.devices import choose_device
from maniegs.base.errors import InputError, unknown_name
from maniegs.base.files import write_figure
from maniegs.data.dataset import read_dataset
from maniegs.data.episode import Episode
from maniegs.gaussians.ply import write_ply
from maniegs.training.checkpoint import read_checkpoint
from maniegs.world_model.pictures import draw_prediction


def imagine(
    run: Path,
    data: Path,
    out: Path,
    task: str | None,
    number: int,
    only_step: int | None,
    device: str | None,
) -> list[Path]:
    """Predict each step from its recorded action. Returns the pictures."""
    checkpoint = read_checkpoint(run)
    episode = _find_episode(data, task, number)
    steps = range(len(episode.keyframes))
    if only_step is not None and only_step not in steps:
        raise InputError(f"{episode.source}: has steps 0 to {steps[-1]}, not {only_step}")
    policy = Policy.from_checkpoint(checkpoint, choose_device(device))
    perception, name = policy.perception, re.sub(r"[^\w-]", "_", episode.task)
    out.mkdir(parents=True, exist_ok=True)
    pictures = []
    for step in steps if only_step is None else [only_step]:
        now, then = (
            episode.observation(at, perception.config.cameras) for at in episode.stops[step:][:2]
        )
        frame = perception.frame(now)
        _, tokens = policy.decide(frame, now["instruction"], step)
        action = recorded_action(episode, episode.keyframes[step])
        clouds = policy.imagine(frame, tokens, [action], np.random.default_rng(0))
        seen, predicted = (cloud.gaussians.to("cpu") for cloud in clouds)

        stem = f"{name}_{number:04}_step{step:02}"
        write_ply(out / f"{stem}_seen.ply", seen)
        write_ply(out / f"{stem}_predicted.ply", predicted)
        pictures.append(out / f"{stem}.png")
        title = f"“{now['instruction']}”, step {step}"
        write_figure(pictures[-1], draw_prediction(title, now, then, seen, predicted, perception))
    return pictures


def _find_episode(data: Path, task: str | None, number: int) -> Episode:
    episodes = read_dataset(data, tasks=None if task is None else [task])
    if task is not None and not episodes:
        raise unknown_name("task", task, {each.task for each in read_dataset(data, quiet=True)})
    episodes = [episode for episode in episodes if episode.task == episodes[0].task]
    if number >= len(episodes):
        raise InputError(
            f"{data}: has episodes 0 to {len(episodes) - 1} of {episodes[0].task}, not {number}"
        )
    return episodes[number]
