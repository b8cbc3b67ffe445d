"""Recording a simulator's expert, or its play, into episode files."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

import numpy as np

from envs.faults import scene_faults
from envs.simulator import Simulator
from envs.variations import InVariation, cycled_variation
from envs.workers import run_jobs
from maniegs.base.console import warn
from maniegs.base.errors import InputError, SimulatorError
from maniegs.base.files import check_unchanged, claimed
from maniegs.data.episode import SceneSeed
from maniegs.data.episode_file import read_episode, write_episode
from maniegs.evaluation.rollout import Env
from maniegs.evaluation.scenes import check_split, scene_seed

_ATTEMPTS = 10


def collect(
    simulator: Simulator,
    tasks: Sequence[str],
    episodes: int,
    out: Path,
    *,
    seed: int = 0,
    split: str = "train",
    cameras: Sequence[str] = (),
    workers: int = 1,
    play: bool = False,
    cycle_variations: bool = False,
) -> None:
    """Write `out/<task>/episode_<n>.h5`, keeping the ones that the same request left there.

    Play goes to `play_<n>.h5`, in scenes of its own, so it may lie beside the demos.
    With `cycle_variations`, no variation comes again before all have come.
    """
    kind, record_in = ("play", simulator.play) if play else ("episode", simulator.demonstrate)
    check_split(split)
    cameras = cameras or simulator.cameras

    def path_of(task: str, index: int) -> Path:
        return out / task / f"{kind}_{index:04}.h5"

    def scenes_of(task: str, index: int) -> list[SceneSeed]:
        # A seed stands for one scene, so one whose variation is chosen needs other seeds.
        name = task + " play" * play + " in turn" * cycle_variations
        seeds = (scene_seed(split, seed, name, index, attempt) for attempt in range(_ATTEMPTS))
        return [SceneSeed(simulator.scene_source, task, each) for each in seeds]

    def record(env: Env, task: str, index: int) -> None:
        path = path_of(task, index)
        staged = env
        if cycle_variations:
            count = simulator.variation_count(env, task)
            staged = InVariation(env, cycled_variation(index, count, f"{split}/{seed}/{task}"))
        for scene in scenes_of(task, index):
            try:
                with scene_faults(env):
                    episode = record_in(staged, scene)
            except SimulatorError as fault:
                warn(f"{path}: {fault}")
                continue
            if episode is not None:
                path.parent.mkdir(exist_ok=True)
                write_episode(path, episode)
                return

    with claimed(out):
        wanted = list(product(tasks, range(episodes)))
        for job in wanted:
            if (path := path_of(*job)).exists():
                _check_same_request(path, scenes_of(*job), simulator, cameras)
        run_jobs(
            [job for job in wanted if not path_of(*job).exists()],
            lambda task: simulator.make(task, cameras),
            record,
            lambda _: None,
            workers=workers,
            title="Recording",
        )
    if missing := [path_of(*job) for job in wanted if not path_of(*job).exists()]:
        raise InputError(
            f"{out}: {len(missing)} of {len(wanted)} episodes are missing, first {missing[0]}: "
            f"the expert failed in {_ATTEMPTS} scenes in a row. Run the command again to retry them"
        )


def _check_same_request(
    path: Path, scenes: list[SceneSeed], simulator: Simulator, cameras: Sequence[str]
) -> None:
    episode = read_episode(path)
    if episode.scene not in scenes:
        raise InputError(
            f"{path}: comes from another seed, split, --env, --scene-yaw or --cycle-variations; "
            "choose another --out"
        )
    views = {camera: frames[0]() for camera, frames in episode.views.items()}
    stored = {camera: len(view["depth"]) for camera, view in views.items()}
    sizes = simulator.recorded_sizes(cameras)
    check_unchanged(
        path.parent, {"cameras": sorted(stored.items())}, {"cameras": sorted(sizes.items())}
    )
    for camera, pose in simulator.recorded_poses(cameras).items():
        if not np.allclose(views[camera]["camera_to_world"], pose):
            raise InputError(
                f"{path}: was recorded with camera '{camera}' in another pose. "
                "Repeat its --camera options to resume it, or choose another --out"
            )
