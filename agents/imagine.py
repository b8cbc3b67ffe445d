"""What a checkpoint's world model makes of a recorded episode, as pictures and splat files."""

import re
from pathlib import Path

from agents.predictor import Predictor
from maniegs.base.devices import choose_device
from maniegs.base.errors import InputError, unknown_name
from maniegs.base.files import write_figure
from maniegs.data.dataset import read_dataset
from maniegs.data.episode import Episode
from maniegs.gaussians.ply import write_ply
from maniegs.world_model.pictures import draw_prediction


def imagine(
    run: Path,
    data: Path,
    out: Path,
    task: str | None,
    number: int,
    only_step: int | None,
    device: str | None,
    ahead: int = 1,
) -> list[Path]:
    """Predict from each step, by `ahead` recorded actions or as many as remain. Gives pictures."""
    predictor = Predictor.of(run, choose_device(device))
    if not predictor.can_predict:
        raise InputError(f"{run}: has no world model; add one with `train --only-world`")
    episode = _find_episode(data, task, number)
    steps = range(len(episode.keyframes))
    if only_step is not None and only_step not in steps:
        raise InputError(f"{episode.source}: has steps 0 to {steps[-1]}, not {only_step}")
    perception, name = predictor.perception, re.sub(r"[^\w-]", "_", episode.task)
    pictures = []
    for step in steps if only_step is None else [only_step]:
        taken = steps[step:][:ahead]
        now, then = (
            episode.observation(episode.stops[at], perception.config.cameras)
            for at in (step, taken.stop)
        )
        clouds = predictor.clouds(now, step, [[episode.command(each) for each in taken]])
        seen, predicted = (cloud.gaussians.to("cpu") for cloud in clouds)

        out.mkdir(parents=True, exist_ok=True)
        stem = f"{name}_{number:04}_step{step:02}" + (f"-{taken[-1]:02}" if ahead > 1 else "")
        write_ply(out / f"{stem}_seen.ply", seen)
        write_ply(out / f"{stem}_predicted.ply", predicted)
        pictures.append(out / f"{stem}.png")
        which = f"steps {step} to {taken[-1]}" if len(taken) > 1 else f"step {step}"
        title = f"{'Play' if episode.is_play else '“' + now['instruction'] + '”'}, {which}"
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
