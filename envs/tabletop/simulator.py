"""The tabletop, for `collect` and `eval`."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import numpy as np

import maniegs
from envs.expert import Expert
from envs.simulator import Simulator
from envs.tabletop.cameras import CAMERAS, IMAGE_SIZE
from envs.tabletop.env import MAX_STEPS, TabletopEnv, check_names
from envs.tabletop.tasks import TASKS
from maniegs.data.episode import Episode, SceneSeed, loaders_of
from maniegs.data.observation import ACTION_IGNORE_COLLISIONS
from maniegs.evaluation.rollout import Env, roll_out


class Tabletop(Simulator):
    name = "tabletop"
    tasks = tuple(TASKS)
    cameras = tuple(CAMERAS)

    def make(self, task: str, cameras: Sequence[str], video: bool = False) -> Env:
        return TabletopEnv(task, cameras, render_mode="rgb_array_list" if video else None)

    def check(self, tasks: Sequence[str], cameras: Sequence[str] = ()) -> None:
        check_names(tasks, cameras)

    def describe(self, cameras: Sequence[str], episodes: dict[str, int]) -> dict[str, Any]:
        versions = {"mujoco": version("mujoco"), "maniegs": maniegs.__version__}
        return {
            "simulator": {"name": self.name, "versions": versions},
            "protocol": {"max_steps": MAX_STEPS, "image_size": IMAGE_SIZE},
            "departures": [],
        }

    def recorded_sizes(self, cameras: Sequence[str]) -> dict[str, int]:
        return dict.fromkeys(cameras, IMAGE_SIZE)

    def demonstrate(self, env: Env, scene: SceneSeed) -> Episode | None:
        """Every frame after the first is a keyframe."""
        if not (rollout := roll_out(env, Expert(env), scene.seed)).success:
            return None
        seen = rollout.observations
        flags = [action[ACTION_IGNORE_COLLISIONS] for action in rollout.actions]

        def series(name: str) -> Any:
            return np.array([observation[name] for observation in seen])

        return Episode(
            source=f"{scene.task}, seed {scene.seed}",
            task=scene.task,
            variation=rollout.info["variation"],
            instructions=rollout.info["instructions"],
            keyframes=list(range(1, len(seen))),
            base_pose=seen[0]["base_pose"],
            gripper_pose=series("gripper_pose"),
            gripper_open=series("gripper_open"),
            finger_positions=series("finger_positions"),
            ignore_collisions=np.array([0, *flags]),
            joint_positions=None,
            views=loaders_of({frame: each["cameras"] for frame, each in enumerate(seen)}),
            scene=scene,
        )
