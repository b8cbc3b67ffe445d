"""The simulators that `collect` and `eval` can name."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import gymnasium

import maniegs
from envs.tabletop.cameras import CAMERAS, IMAGE_SIZE
from envs.tabletop.env import MAX_STEPS
from envs.tabletop.tasks import TASKS
from maniegs.data.dataset import read_dataset
from maniegs.data.episode import SceneSeed
from maniegs.errors import unknown_name
from maniegs.evaluation.scenes import drawn_scenes, recorded_scenes
from maniegs.geometry.poses import Array


@dataclass(frozen=True)
class Simulator:
    name: str
    gymnasium_id: str
    tasks: tuple[str, ...]
    cameras: tuple[str, ...]
    packages: tuple[str, ...]  # whose versions can change a result
    protocol: dict[str, Any]

    def make(self, task: str, cameras: Sequence[str]) -> gymnasium.Env[Any, Array]:
        return gymnasium.make(
            self.gymnasium_id, task=task, cameras=cameras, disable_env_checker=True
        )

    def choose_tasks(self, names: str | None) -> list[str]:
        """The tasks in a comma-separated list; all of them for None."""
        chosen = self.tasks if names is None else [name.strip() for name in names.split(",")]
        for name in chosen:
            if name not in self.tasks:
                raise unknown_name("task", name, self.tasks)
        return list(dict.fromkeys(chosen))

    def choose_scenes(
        self, tasks: str | None, episodes: int, data: Path | None, seed: int, split: str
    ) -> list[SceneSeed]:
        """Scenes drawn from a split, or those in which `data` was recorded."""
        chosen = self.choose_tasks(tasks)
        if data is None:
            return drawn_scenes(self.name, chosen, episodes, seed, split)
        return recorded_scenes(self.name, read_dataset(data), chosen if tasks else None, episodes)

    def describe(self) -> dict[str, Any]:
        versions = {package: version(package) for package in self.packages}
        versions["maniegs"] = maniegs.__version__
        return {"simulator": {"name": self.name, "versions": versions}, "protocol": self.protocol}


class Expert:
    """An environment's own scripted expert, with an agent's interface."""

    def __init__(self, env: gymnasium.Env[Any, Array]) -> None:
        self._env = env
        self._plan: Iterator[Array] = iter(())

    def reset(self) -> None:
        actions = self._env.get_wrapper_attr("expert_actions")()
        self._plan, self._last = iter(actions), actions[-1]

    def act(self, observation: Any) -> Array:
        return next(self._plan, self._last)


_SIMULATORS = {
    "tabletop": Simulator(
        name="tabletop",
        gymnasium_id="maniegs/Tabletop-v0",
        tasks=tuple(TASKS),
        cameras=tuple(CAMERAS),
        packages=("mujoco",),
        protocol={"max_steps": MAX_STEPS, "image_size": IMAGE_SIZE},
    )
}


def find_simulator(name: str) -> Simulator:
    if name not in _SIMULATORS:
        raise unknown_name("environment", name, _SIMULATORS)
    return _SIMULATORS[name]
