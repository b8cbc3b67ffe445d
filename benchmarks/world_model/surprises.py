"""How often failures that are injected into the tabletop's expert are flagged, and sound steps.

python -m benchmarks.world_model.surprises RUN [--episodes N] [--split val] [--stereo-noise X]
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import mujoco
import numpy as np
import typer

from agents import load_world_model
from envs.tabletop.env import TabletopEnv
from envs.tabletop.tasks import PAPER_TASKS
from maniegs.base.tables import format_table
from maniegs.evaluation.scenes import scene_seed
from maniegs.world_model.model import WorldModel
from maniegs.world_model.surprise import SURPRISING

_VISIBLE = 12  # pixels of an object that is taken away
_CARRY = 0.04  # metres

Failure = Callable[[TabletopEnv, np.ndarray, np.random.Generator], bool]  # whether it applies


def slipped_grasp(env: TabletopEnv, action: np.ndarray, rng: np.random.Generator) -> bool:
    """The fingers lose a loose thing as they set out to carry it."""
    simulation = env._simulation
    if not (_carries(env, action) and not action[7] and _held(env) in _loose(env)):
        return False
    for finger in ("left_finger", "right_finger"):
        geoms = simulation.model.geom_bodyid == simulation.model.body(finger).id
        simulation.model.geom_contype[geoms] = simulation.model.geom_conaffinity[geoms] = 0
    return True


def blocked_drawer(env: TabletopEnv, action: np.ndarray, rng: np.random.Generator) -> bool:
    model = env._simulation.model
    if not _carries(env, action):
        return False
    joint = model.body_jntadr[_held(env)]
    if model.jnt_type[joint] != mujoco.mjtJoint.mjJNT_SLIDE:
        return False
    model.jnt_range[joint] = 0, 0.001
    return True


def taken_away(env: TabletopEnv, action: np.ndarray, rng: np.random.Generator) -> bool:
    """In one of about three steps, a loose thing that the camera sees, and is not held."""
    simulation, pixels = env._simulation, env.bodies()[1]
    seen = [b for b in _loose(env) if (pixels == b).sum() >= _VISIBLE and b != _held(env)]
    if not seen or rng.random() > 1 / 3:
        return False
    joint = simulation.model.body_jntadr[rng.choice(seen)]
    simulation.data.qpos[simulation.model.jnt_qposadr[joint] :][:3] = 3, 2, 0.2
    return True


FAILURES: dict[str, Failure] = {
    "Slipped grasp": slipped_grasp,
    "Blocked drawer": blocked_drawer,
    "Object taken away": taken_away,
}
SOUND = "No failure"


def _loose(env: TabletopEnv) -> list[int]:
    model = env._simulation.model
    free = model.jnt_bodyid[model.jnt_type == mujoco.mjtJoint.mjJNT_FREE]
    return [body for body in free if body != model.body("gripper").id]


def _held(env: TabletopEnv) -> int | None:
    simulation = env._simulation
    return (
        min(simulation._touched_bodies(simulation.data)) if simulation.holds_something() else None
    )


def _carries(env: TabletopEnv, action: np.ndarray) -> bool:
    way = np.linalg.norm(action[:3] - env._simulation.gripper_pose[:3])
    return _held(env) is not None and way > _CARRY


def flags(
    world: WorldModel, env: TabletopEnv, seed: int, failure: Failure | None
) -> Iterator[bool]:
    """Of the first step that `failure` applies to, or with none, of every step."""
    observation, _ = env.reset(seed=seed)
    rng = np.random.default_rng(seed)
    for action in env.expert_actions():
        before, failed = observation, failure and failure(env, action, rng)
        observation = env.step(action)[0]
        if failed or not failure:
            expected = world.step(world.observe(before), action)
            yield world.surprise(expected, observation) > SURPRISING
        if failed:
            return


def main(run: Path, episodes: int = 10, split: str = "val", stereo_noise: float = 0) -> None:
    world, found = load_world_model(run), defaultdict(list)
    for task in PAPER_TASKS:
        env = TabletopEnv(task, world.cameras, stereo_noise=stereo_noise)
        for index in range(episodes):
            for name, failure in {**FAILURES, SOUND: None}.items():
                found[name] += flags(world, env, scene_seed(split, 0, task, index), failure)
    rows = [
        [name, sum(each), len(each), f"{100 * np.mean(each):.1f}"] for name, each in found.items()
    ]
    print(format_table(["injected", "flagged", "steps", "%"], rows))


if __name__ == "__main__":
    typer.run(main)
