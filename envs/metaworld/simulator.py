"""Meta-World, for `collect` and `eval`."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import maniegs
from envs.metaworld.camera import IMAGE_SIZE, NAME
from envs.metaworld.env import CONTROL_STEPS, MAX_STEPS, MetaWorldEnv, check_names
from envs.metaworld.tasks import INSTRUCTIONS
from envs.simulator import Simulator
from maniegs.base.errors import InputError
from maniegs.data.episode import Episode, SceneSeed
from maniegs.evaluation.rollout import Env

_EPISODES = 20  # a task, in DP3's protocol


class MetaWorld(Simulator):
    name = "metaworld"
    tasks = tuple(INSTRUCTIONS)
    cameras = (NAME,)

    def make(self, task: str, cameras: Sequence[str], video: bool = False) -> Env:
        return MetaWorldEnv(task, cameras, render_mode="rgb_array_list" if video else None)

    def check(self, tasks: Sequence[str], cameras: Sequence[str] = ()) -> None:
        check_names(tasks, cameras)

    def describe(self, cameras: Sequence[str], episodes: dict[str, int]) -> dict[str, Any]:
        versions = {name: version(name) for name in ("metaworld", "mujoco")}
        departures = []
        if (counts := set(episodes.values())) != {_EPISODES}:
            departures.append(f"episodes={','.join(map(str, sorted(counts)))}")
        if len(episodes) < len(self.tasks):
            departures.append(f"tasks={len(episodes)}/{len(self.tasks)}")
        limits = {"control_steps": CONTROL_STEPS, "max_steps": MAX_STEPS}
        return {
            "simulator": {
                "name": self.name,
                "versions": versions | {"maniegs": maniegs.__version__},
            },
            "protocol": limits | {"image_size": IMAGE_SIZE},
            "departures": departures,
        }

    def recorded_sizes(self, cameras: Sequence[str]) -> dict[str, int]:
        return {NAME: IMAGE_SIZE}

    def variation_count(self, env: Env, task: str) -> int:
        return 1

    def demonstrate(self, env: Env, scene: SceneSeed) -> Episode | None:
        from envs.metaworld.recording import record_demo  # which needs Meta-World

        assert isinstance(env.unwrapped, MetaWorldEnv)
        return record_demo(env.unwrapped, scene)

    def play(self, env: Env, scene: SceneSeed) -> Episode | None:
        raise InputError("--play is for the tabletop and RLBench, and not for Meta-World")
