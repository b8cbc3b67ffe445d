"""Recording a simulator's expert into episode files."""

from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from envs.simulators import Expert, Simulator
from maniegs.console import track
from maniegs.data.episode import Episode, SceneSeed
from maniegs.data.episode_file import read_episode, write_episode
from maniegs.data.observation import ACTION_IGNORE_COLLISIONS
from maniegs.errors import InputError
from maniegs.evaluation.rollout import Rollout, roll_out
from maniegs.evaluation.scenes import check_split, scene_seed
from maniegs.files import claimed

_ATTEMPTS = 5


def collect(
    simulator: Simulator,
    tasks: list[str],
    episodes: int,
    out: Path,
    seed: int = 0,
    split: str = "train",
) -> None:
    """Write `out/<task>/episode_<n>.h5`, keeping the ones that the same request left there."""
    check_split(split)
    with claimed(out):
        for task, index in track(list(product(tasks, range(episodes))), "Recording"):
            path = out / task / f"episode_{index:04}.h5"
            scenes = [
                SceneSeed(simulator.name, task, scene_seed(split, seed, task, index, attempt))
                for attempt in range(_ATTEMPTS)
            ]
            if not path.exists():
                path.parent.mkdir(exist_ok=True)
                write_episode(path, _first_success(simulator, scenes, path))
            elif read_episode(path).scene not in scenes:
                raise InputError(f"{path}: comes from another seed or split; choose another --out")


def _first_success(simulator: Simulator, scenes: list[SceneSeed], path: Path) -> Episode:
    with simulator.make(scenes[0].task, simulator.cameras) as env:
        for scene in scenes:
            if (rollout := roll_out(env, Expert(env), scene.seed)).success:
                return _as_episode(rollout, scene, path)
    raise RuntimeError(f"{path}: the expert failed in {len(scenes)} scenes in a row")


def _as_episode(rollout: Rollout, scene: SceneSeed, path: Path) -> Episode:
    """Every frame after the first is a keyframe."""
    seen = rollout.observations

    def series(name: str) -> Any:
        return np.array([observation[name] for observation in seen]) if name in seen[0] else None

    def view(frame: int, camera: str) -> Any:
        return seen[frame]["cameras"][camera]

    return Episode(
        source=str(path),
        task=scene.task,
        variation=rollout.variation,
        instructions=rollout.instructions,
        keyframes=list(range(1, len(seen))),
        base_pose=seen[0]["base_pose"],
        gripper_pose=series("gripper_pose"),
        gripper_open=series("gripper_open"),
        finger_positions=series("finger_positions"),
        ignore_collisions=np.array([0, *(a[ACTION_IGNORE_COLLISIONS] for a in rollout.actions)]),
        joint_positions=series("joint_positions"),
        views={
            camera: {frame: partial(view, frame, camera) for frame in range(len(seen))}
            for camera in seen[0]["cameras"]
        },
        scene=scene,
    )
