"""What `collect` and `eval` need of a simulator."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

from envs.play import play_episode
from maniegs.base.arrays import Array
from maniegs.data.episode import Episode, SceneSeed
from maniegs.evaluation.rollout import Env
from maniegs.evaluation.scenes import Trial, check_split, drawn_trials, recorded_trials


class Simulator(ABC):
    name: ClassVar[str]
    tasks: ClassVar[tuple[str, ...]]  # those that run when none is named
    cameras: ClassVar[tuple[str, ...]]  # those that are recorded when none is named

    @property
    def scene_source(self) -> str:
        """A `SceneSeed`'s `env`: the name, and any options that change what a seed lays out."""
        return self.name

    @abstractmethod
    def make(self, task: str, cameras: Sequence[str], video: bool = False) -> Env: ...

    @abstractmethod
    def check(self, tasks: Sequence[str], cameras: Sequence[str] = ()) -> None:
        """Refuse tasks and cameras that cannot run here."""

    @abstractmethod
    def describe(self, cameras: Sequence[str], episodes: dict[str, int]) -> dict[str, Any]:
        """The "simulator", "protocol" and "departures" of an evaluation's `run.json`."""

    @abstractmethod
    def recorded_sizes(self, cameras: Sequence[str]) -> dict[str, int]:
        """Every camera that a demonstration with `cameras` holds, and its images' side."""

    def recorded_poses(self, cameras: Sequence[str]) -> dict[str, Array]:
        """`camera_to_world` of those cameras that the simulator's options can move."""
        return {}

    @abstractmethod
    def variation_count(self, env: Env, task: str) -> int:
        """Of the task that `env` was made for."""

    @abstractmethod
    def demonstrate(self, env: Env, scene: SceneSeed) -> Episode | None:
        """Record the expert in a scene; None if it fails."""

    def play(self, env: Env, scene: SceneSeed) -> Episode | None:
        """Record disturbed and random actions in a scene; None if the first is refused."""
        return play_episode(env, scene)

    def choose_tasks(self, names: str | None) -> list[str]:
        """The tasks in a comma-separated list; the usual ones for None."""
        self.check(chosen := _listed(names, self.tasks))
        return chosen

    def choose_cameras(self, names: str | None) -> list[str]:
        self.check((), chosen := _listed(names, self.cameras))
        return chosen

    def choose_trials(
        self, tasks: str | None, episodes: int, data: Path | None, seed: int, split: str
    ) -> list[Trial]:
        """Scenes drawn from a split, or those in which `data` was recorded."""
        check_split(split)
        if data is None:
            return drawn_trials(self.scene_source, self.choose_tasks(tasks), episodes, seed, split)
        chosen = None if tasks is None else self.choose_tasks(tasks)
        return recorded_trials(self.scene_source, data, chosen, episodes)


def _listed(names: str | None, default: Sequence[str]) -> list[str]:
    return list(default if names is None else dict.fromkeys(map(str.strip, names.split(","))))
