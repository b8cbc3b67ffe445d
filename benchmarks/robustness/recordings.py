"""A policy's steps on recorded episodes, as they are and under each disturbance.

python -m benchmarks.robustness.recordings RUN DATA [--skip N] [--episodes N] [--only a,b]
"""

from collections import defaultdict
from pathlib import Path

import numpy as np
import typer

from agents import load_agent
from agents.config import load_config
from agents.language.colour_words import named_colours
from agents.learning.augment.mess import bare_table
from agents.migration import stored_config
from maniegs.base.tables import format_table
from maniegs.data.dataset import read_dataset
from maniegs.disturbances.clutter import scattered_solids
from maniegs.disturbances.colours import checked_cloth
from maniegs.disturbances.mess import Mess
from maniegs.geometry.poses import transform_points
from maniegs.perception.checks.diagnosis import diagnose
from maniegs.perception.parts import Part
from maniegs.perception.perception import Perception
from maniegs.training.checkpoint import read_checkpoint

NEAR = 0.03  # metres
TRUTH = Perception(load_config("cpu").scene)  # of the clean images, to lay the mess on their table


def messes(episode, rng):
    """Each disturbance by its name. An episode keeps its own cloth, clutter and signs."""
    first = TRUTH.first_view(episode.observation(0, ["front"]))
    points = transform_points(first.pose, first.points)
    spots = points[bare_table(first, TRUTH)]
    path = episode.gripper_pose[:, :3] - episode.base_pose[:3]
    taken = np.concatenate([path, points[first.parts >= Part.ARM]])
    named = np.reshape(named_colours(episode.instructions[0]), (-1, 3))
    spots = spots[TRUTH.config.workspace.holds(spots)]
    warm, high, down = rng.choice([-1, 1], 3)
    each = {
        "cloth": {"cloth": checked_cloth(rng.uniform(0.02, 0.1), rng)},
        "clutter": {"solids": scattered_solids(4, spots, taken, named, rng)},
        "dim": {"dim": 0.4},
        "tinted": {"warmth": 0.75 * warm},
        "faded": {"fade": 0.35},
        "height": {"shift": (0, 0, 0.015 * high)},
        "tilt": {"turn_deg": (1.5 * down, 0, 0)},
        "noise": {"noise": 1},
        "640x480": {"size": (480, 640)},
    }
    together = {key: value for fields in each.values() for key, value in fields.items()}
    return {name: Mess(**fields) for name, fields in {"clean": {}, **each, "all": together}.items()}


def main(
    run: Path, data: Path, skip: int = 0, episodes: int = 25, seed: int = 0, only: str = ""
) -> None:
    agent, by_task = load_agent(run, "cpu"), defaultdict(list)
    scene = stored_config(read_checkpoint(run)).scene
    for episode in read_dataset(data):
        by_task[episode.task].append(episode)
    chosen = [episode for own in by_task.values() for episode in own[skip:][:episodes]]
    hits, alarms = defaultdict(list), defaultdict(int)
    for number, episode in enumerate(chosen):
        rng = np.random.default_rng([seed, number])
        seen = [episode.observation(frame, ["front"]) for frame in episode.stops[:-1]]
        views = [TRUTH.first_view(observation) for observation in seen]
        for name, mess in messes(episode, rng).items():
            if only and name not in ("clean", *only.split(",")):
                continue
            agent.reset()
            hits[name].append(0)
            for observation, view, keyframe in zip(seen, views, episode.keyframes, strict=True):
                front = observation["cameras"]["front"]
                front = mess.applied(front, bare_table(view, TRUTH), view.pose, rng)
                disturbed = observation | {"cameras": {"front": front}}
                action = agent.decide(disturbed).action
                alarms[name] += bool(diagnose(disturbed, scene).findings)
                hits[name][-1] += np.linalg.norm((action - episode.action(keyframe))[:3]) < NEAR

    steps, clean = sum(len(episode.keyframes) for episode in chosen), np.array(hits["clean"])
    draws = np.random.default_rng(0).integers(len(chosen), size=(2000, len(chosen)))
    rows = []
    for name, counts in hits.items():
        kept = 100 * np.array(counts)[draws].sum(1) / clean[draws].sum(1)
        low, high = np.quantile(kept, [0.025, 0.975])
        share = f"{100 * sum(counts) / clean.sum():.1f} ({low:.1f} to {high:.1f})"
        tasks = np.array([episode.task for episode in chosen])
        lost = {task: (clean - counts)[tasks == task].sum() for task in by_task}
        worst = max(lost, key=lost.get)
        rows.append(
            [
                name,
                f"{100 * sum(counts) / steps:.1f}",
                share,
                alarms[name],
                f"{worst} {-lost[worst]}",
            ]
        )
    print(f"{steps} steps of {len(chosen)} episodes; intervals resample the episodes")
    print(
        format_table(["", "within 3 cm %", "of clean %", "steps with findings", "worst task"], rows)
    )


if __name__ == "__main__":
    typer.run(main)
