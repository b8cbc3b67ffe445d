"""The tabletop, for `collect` and `eval`."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from importlib.metadata import version
from typing import Any

import gymnasium
import numpy as np

import maniegs
from envs.simulator import Simulator
from envs.tabletop.cameras import IMAGE_SIZE
from envs.tabletop.disturbance import Disturbance
from envs.tabletop.env import MAX_STEPS, TabletopEnv, check_names
from envs.tabletop.simulation import Frame
from envs.tabletop.tasks import PAPER_TASKS, TASKS
from maniegs.base.arrays import Array
from maniegs.data.episode import Episode, SceneSeed
from maniegs.data.observation import ACTION_IGNORE_COLLISIONS
from maniegs.demos.writing import episode_of
from maniegs.evaluation.rollout import Env


class Tabletop(Simulator):
    name = "tabletop"
    tasks = PAPER_TASKS
    cameras = ("front", "left_shoulder")

    def __init__(self, **disturbance: Any) -> None:
        self._disturbance = Disturbance(**disturbance)

    @property
    def scene_source(self) -> str:
        """A turned scene is another scene than its seed alone gives."""
        degrees = self._disturbance.scene_yaw
        return f"{self.name} --scene-yaw {float(degrees)}" if degrees else self.name

    def make(self, task: str, cameras: Sequence[str], video: bool = False) -> Env:
        mode = "rgb_array_list" if video else None
        return TabletopEnv(task, cameras, render_mode=mode, **asdict(self._disturbance))

    def check(self, tasks: Sequence[str], cameras: Sequence[str] = ()) -> None:
        check_names(tasks, cameras)

    def describe(self, cameras: Sequence[str], episodes: dict[str, int]) -> dict[str, Any]:
        versions = {"mujoco": version("mujoco"), "maniegs": maniegs.__version__}
        settings = self._disturbance.settings()
        return {
            "simulator": {"name": self.name, "versions": versions},
            "protocol": {"max_steps": MAX_STEPS, "image_size": IMAGE_SIZE, **settings},
            "departures": self._disturbance.departures(),
        }

    def recorded_sizes(self, cameras: Sequence[str]) -> dict[str, int]:
        return dict.fromkeys(cameras, IMAGE_SIZE)

    def recorded_poses(self, cameras: Sequence[str]) -> dict[str, Array]:
        return {name: self._disturbance.camera(name).camera_to_world for name in cameras}

    def variation_count(self, env: Env, task: str) -> int:
        return TASKS[task].variations

    def demonstrate(self, env: Env, scene: SceneSeed) -> Episode | None:
        watched = _Watched(env)
        first, start = watched.reset(seed=scene.seed)
        frames: list[Frame] = env.get_wrapper_attr("gripper_frames")()
        seen, flags, info = {0: first}, [], dict[str, Any]()
        for action, path in env.get_wrapper_attr("expert_commands")():
            began = len(frames)
            observation, *_, info = watched.step((action, path))
            seen[len(frames) - 1] = observation
            flags += [action[ACTION_IGNORE_COLLISIONS]] * (len(frames) - began)
            if "end" in info:
                break
        if info.get("end") != "success":
            return None
        states, latest = [], first
        for number, frame in enumerate(frames):
            latest = seen.get(number, latest)
            states.append(
                latest | {"gripper_pose": frame.pose, "finger_positions": frame.finger_positions}
            )
        source, keyframes = f"{scene.task}, seed {scene.seed}", list(seen)[1:]
        episode = replace(
            episode_of(source, scene.task, states, start["instructions"], flags, keyframes),
            variation=start["variation"],
            scene=scene,
            times=np.array([frame.seconds - frames[0].seconds for frame in frames]),
            commanded=np.array([frame.commanded for frame in frames]),
        )
        return watched.with_bodies(episode)

    def play(self, env: Env, scene: SceneSeed) -> Episode | None:
        episode = super().play(watched := _Watched(env), scene)
        return episode and watched.with_bodies(episode)


class _Watched(gymnasium.ObservationWrapper[Any, Any, Any]):
    """Notes where the bodies are at each observation."""

    def __init__(self, env: Env) -> None:
        super().__init__(env)
        self._noted: list[tuple[Array, Array]] = []

    def observation(self, observation: Any) -> Any:
        self._noted.append(self.get_wrapper_attr("bodies")())
        return observation

    def with_bodies(self, episode: Episode) -> Episode:
        poses, images = map(np.stack, zip(*self._noted[: len(episode.stops)], strict=True))
        return replace(episode, body_poses=poses, body_images=images)
