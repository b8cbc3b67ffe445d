"""Can the tabletop's tasks be solved, and does nothing but solving them count?

    python benchmarks/tabletop.py [EPISODES]

It plays five policies in the test scenes of `eval`, and prints their success in percent.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from itertools import repeat
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from envs.tabletop import tasks
from envs.tabletop.env import TabletopEnv
from envs.tabletop.tasks.cabinet import LEVELS
from maniegs.base.arrays import Array
from maniegs.base.tables import format_table
from maniegs.evaluation.scenes import scene_seed

# An episode's actions, from the environment as `reset` left it and the first observation.
Policy = Callable[[TabletopEnv, dict[str, Any]], Iterable[Array]]

TREMOR_METRES, TREMOR_DEGREES = 0.003, 1  # standard deviations, along and about each axis


def expert(env: TabletopEnv, observation: dict[str, Any]) -> list[Array]:
    return env.expert_actions()


def shaky_expert(env: TabletopEnv, observation: dict[str, Any]) -> Iterator[Array]:
    """As accurate as a learned policy, but with no eyes to correct itself."""
    for action in env.expert_actions():
        position = env.np_random.normal(action[:3], TREMOR_METRES)
        tremor = Rotation.from_rotvec(env.np_random.normal(0, TREMOR_DEGREES, 3), degrees=True)
        rotation = tremor * Rotation.from_quat(action[3:7])
        yield np.concatenate([position, rotation.as_quat(), action[7:]])


def wrong_variation(env: TabletopEnv, observation: dict[str, Any]) -> list[Array]:
    """The expert, in the same layout, having taken another thing for the named one."""

    def other(named: str, names: Iterable[str]) -> str:
        return str(env.np_random.choice([name for name in names if name != named]))

    match task := copy(env.task):
        case tasks.CloseJar():
            task.jars = task.jars[::-1]
        case tasks.OpenDrawer() | tasks.PutItemInDrawer():
            task.level = other(task.level, LEVELS)
        case tasks.SweepToDustpanOfSize():
            task.size = other(task.size, task.ways)
        case tasks.MeatOffGrill():
            task.meat = other(task.meat, task.places)
        case tasks.TurnTap():
            task.side = other(task.side, ["left", "right"])
        case tasks.SlideBlockToColorTarget() | tasks.ReachAndDrag():
            task.colour = other(task.colour, task.ways)
        case tasks.PushButtons():
            task.places = task.places[::-1]
        case tasks.StackBlocks():
            task.blocks = task.blocks[::-1]
    return task.expert()


def at_random(env: TabletopEnv, observation: dict[str, Any]) -> Iterator[Array]:
    """Uniform, but with unit quaternions: any other would end the episode at once."""
    env.action_space.seed(env.np_random_seed)
    while True:
        action = env.action_space.sample()
        action[3:7] = Rotation.from_quat(env.np_random.normal(size=4)).as_quat()
        yield action


def stand_still(env: TabletopEnv, observation: dict[str, Any]) -> Iterator[Array]:
    return repeat(np.array([*observation["gripper_pose"], 1, 0]))


def succeeds(env: TabletopEnv, policy: Policy, seed: int) -> bool:
    for action in policy(env, env.reset(seed=seed)[0]):
        _, reward, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            return bool(reward)
    return False


def main(episodes: int = 25) -> None:
    policies: list[Policy] = [expert, shaky_expert, wrong_variation, at_random, stand_still]
    rows = []
    for task in tasks.PAPER_TASKS:
        env = TabletopEnv(task)
        seeds = [scene_seed("test", 0, task, index) for index in range(episodes)]
        rates = [np.mean([succeeds(env, policy, seed) for seed in seeds]) for policy in policies]
        rows.append([task, *(f"{100 * rate:.0f}" for rate in rates)])
    print(format_table(["task", *(policy.__name__.replace("_", " ") for policy in policies)], rows))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
