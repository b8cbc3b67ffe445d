"""What the world model makes of actions that no demo took, in RLBench's recorded scenes.

python -m benchmarks.world_model.obedience RUN DATA
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import typer

from agents import load_world_model
from maniegs.base.tables import format_table
from maniegs.data.dataset import read_dataset
from maniegs.data.episode import Episode
from maniegs.data.observation import Observation
from maniegs.world_model.model import WorldModel

NEAR_FINGERS, TOLERANCE = 0.06, 0.015  # metres
TASKS = ("stack_blocks", "slide_block_to_color_target", "open_drawer")


class Trial(NamedTuple):
    name: str
    seen: Observation
    rise: float
    opens: bool
    expected: float


def trials(episode: Episode) -> Iterator[Trial]:
    """From the first keyframe with closed fingers."""
    closed = next(frame for frame in episode.keyframes if not episode.gripper_open[frame])
    seen = episode.observation(closed, ["front"])
    if episode.task == "stack_blocks":
        opened = seen | {"gripper_open": 1.0, "finger_positions": np.full(2, 0.04)}
        yield Trial("Lift a held block", seen, 0.2, False, 0.2)
        yield Trial(
            "With another sentence", seen | {"instruction": "push the red button"}, 0.2, False, 0.2
        )
        yield Trial("With open fingers", opened, 0.2, True, 0)
        yield Trial("Lift it, and let go", seen, 0.2, True, 0)
    elif episode.task == "open_drawer":
        yield Trial("Pull a drawer's handle upwards", seen, 0.15, False, 0)
    else:
        yield Trial("Rise from beside a block", seen, 0.15, False, 0)


def motion_near_fingers(world: WorldModel, trial: Trial) -> float:
    """The median, in metres. The fingers may hide all that is near, so the nearest always count."""
    pose = trial.seen["gripper_pose"]
    before = world.observe(trial.seen)
    after = world.step(
        before, np.array([*pose[:2], pose[2] + trial.rise, *pose[3:], trial.opens, 1])
    )
    distances = np.linalg.norm(before.gaussians.means.numpy() - pose[:3], axis=1)
    near = distances <= max(NEAR_FINGERS, np.sort(distances)[:10][-1])
    return float(np.median((after.gaussians.means - before.gaussians.means).norm(dim=-1)[near]))


def main(run: Path, data: Path) -> None:
    world, motions = load_world_model(run), {}
    for episode in read_dataset(data, tasks=TASKS):
        for trial in trials(episode):
            motions.setdefault((trial.name, trial.expected), []).append(
                motion_near_fingers(world, trial)
            )
    rows = [
        [
            name,
            f"{100 * expected:.0f}",
            f"{100 * np.median(found):.1f}",
            f"{np.sum(np.abs(np.subtract(found, expected)) <= TOLERANCE)} of {len(found)}",
        ]
        for (name, expected), found in motions.items()
    ]
    print(format_table(["action", "should be, cm", "median, cm", "within 1.5 cm"], rows))


if __name__ == "__main__":
    typer.run(main)
