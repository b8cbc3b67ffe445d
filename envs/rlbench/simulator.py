"""RLBench, for `collect` and `eval`."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import maniegs
from envs.rlbench import installation, protocol
from envs.rlbench.env import RLBenchEnv
from envs.rlbench.options import RLBenchOptions
from envs.simulator import Simulator
from maniegs.data.episode import Episode, SceneSeed
from maniegs.evaluation.rollout import Env


class RLBench(Simulator):
    name = "rlbench"
    tasks = protocol.TASKS
    cameras = protocol.CAMERAS

    def __init__(self, **options: Any) -> None:
        installation.check_installation()
        chosen = asdict(RLBenchOptions(**options))
        self._timeout, self._extra_views = chosen.pop("timeout"), chosen.pop("extra_views")
        self._protocol = protocol.Protocol(**chosen)

    def make(self, task: str, cameras: Sequence[str], video: bool = False) -> Env:
        mode = "rgb_array_list" if video else None
        settings = asdict(self._protocol)
        return RLBenchEnv(task, cameras, timeout=self._timeout, render_mode=mode, **settings)

    def check(self, tasks: Sequence[str], cameras: Sequence[str] = ()) -> None:
        installation.check_names(tasks, cameras)

    def describe(self, cameras: Sequence[str], episodes: dict[str, int]) -> dict[str, Any]:
        versions = {**installation.versions(), "maniegs": maniegs.__version__}
        return {
            "simulator": {"name": self.name, "versions": versions, "build": installation.digests()},
            "protocol": asdict(self._protocol),
            "departures": self._protocol.departures(cameras, episodes),
        }

    def recorded_sizes(self, cameras: Sequence[str]) -> dict[str, int]:
        names = [*cameras, *protocol.extra_cameras(self._extra_views)]
        return dict.fromkeys(names, self._protocol.image_size)

    def variation_count(self, env: Env, task: str) -> int:
        return int(env.get_wrapper_attr("variation_count")())

    def demonstrate(self, env: Env, scene: SceneSeed) -> Episode | None:
        env.reset(seed=scene.seed)
        episode: Episode | None = env.get_wrapper_attr("demonstrate")(self._extra_views)
        return None if episode is None else replace(episode, scene=scene)
