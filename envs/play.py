"""Play: disturbed and random actions, whose outcomes no demonstration shows."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from envs.spaces import action_space
from maniegs.base.arrays import Array
from maniegs.data.episode import Episode, SceneSeed
from maniegs.data.observation import ACTION_IGNORE_COLLISIONS, ACTION_OPEN
from maniegs.demos.writing import episode_of
from maniegs.evaluation.rollout import Env
from maniegs.geometry.box import Box
from maniegs.geometry.depth import unproject
from maniegs.geometry.poses import transform_points

_MAX_ACTIONS = 12
_PUSH_SHARE = 0.35  # the share of the episodes in which no expert takes part
_NOISE_CHANCE, _GRIP_FLIP_CHANCE = 0.3, 0.05  # chances, for each of the expert's actions
_NOISE_METRES, _NOISE_RADIANS = 0.012, 0.1
_WANDER_CHANCE = {"open": 0.15, "closed": 0.5}  # chances of a random move after it
_WANDER_METRES, _WANDER_RADIANS = (0.05, 0.25), 0.4
_PUSH_REGION = Box([0, -0.4, 0.765], [0.55, 0.4, 0.83])  # in reach, in both simulators
_PUSH_HEIGHT, _HOVER = 0.772, 0.14
_RUN_UP, _PUSH_METRES = 0.08, (0.03, 0.2)
_MIN_HEIGHT = 0.765

_Look = Callable[[], dict[str, Any]]  # the newest observation


def play_episode(env: Env, scene: SceneSeed) -> Episode | None:
    """None if the first action is refused."""
    first, start = env.reset(seed=scene.seed)
    observations, commands = [first], []
    rng = np.random.default_rng([scene.seed, 1])
    player = _pushes if rng.random() < _PUSH_SHARE else _disturbed_expert
    for action in islice(player(env, lambda: observations[-1], rng), _MAX_ACTIONS):
        action[:3] = action[:3].clip(action_space().low[:3], action_space().high[:3])
        observation, _, _, _, info = env.step(action)
        if info.get("end") in ("invalid_action", "simulator_fault"):
            break
        observations.append(observation)
        commands.append(action)
        if "end" in info:
            break
    if not commands:
        return None
    flags = [action[ACTION_IGNORE_COLLISIONS] for action in commands]
    source = f"{scene.task}, seed {scene.seed}"
    episode = episode_of(source, scene.task, observations, start["instructions"], flags)
    return replace(episode, variation=start["variation"], scene=scene, commands=np.array(commands))


def _disturbed_expert(env: Env, look: _Look, rng: np.random.Generator) -> Iterator[Array]:
    for action in env.get_wrapper_attr("expert_actions")():
        if rng.random() < _NOISE_CHANCE:
            turn = rng.normal(0, _NOISE_RADIANS / 3**0.5, 3)
            action = _moved(action, rng.normal(0, _NOISE_METRES, 3), turn)
        if rng.random() < _GRIP_FLIP_CHANCE:
            action[ACTION_OPEN] = 1 - action[ACTION_OPEN]
        yield action
        while rng.random() < _WANDER_CHANCE["open" if look()["gripper_open"] else "closed"]:
            yield _wander(look(), rng)


def _wander(observation: dict[str, Any], rng: np.random.Generator) -> Array:
    """A straight move in any direction, with a turn about the vertical."""
    here = np.array([*observation["gripper_pose"], observation["gripper_open"], 1])
    way = rng.normal(size=3)
    way *= rng.uniform(*_WANDER_METRES) / np.linalg.norm(way)
    way[2] = way[2] if here[2] + way[2] > _MIN_HEIGHT else -way[2]
    return _moved(here, way, np.array([0, 0, rng.normal(0, _WANDER_RADIANS)]))


def _pushes(env: Env, look: _Look, rng: np.random.Generator) -> Iterator[Array]:
    """Closed fingers go down beside a random low point, through it, and up again."""
    while True:
        view = next(iter(look()["cameras"].values()))
        seen = unproject(view["depth"], view["intrinsics"]).reshape(-1, 3)
        points = transform_points(view["camera_to_world"], seen)
        points = points[_PUSH_REGION.holds(points)]
        aim = rng.choice(points) if len(points) else rng.uniform(*_PUSH_REGION)
        heading = rng.uniform(-np.pi, np.pi)
        way = np.array([np.cos(heading), np.sin(heading), 0])
        # Half a turn of the hand changes nothing, and the arm's wrist has its limits.
        angles = [np.pi, (heading + np.pi / 2) % np.pi - np.pi / 2]
        down = Rotation.from_euler("yz", angles).as_quat()
        begin, end = (
            np.array([*aim[:2], _PUSH_HEIGHT]) + metres * way
            for metres in (-_RUN_UP, rng.uniform(*_PUSH_METRES))
        )
        up = np.array([0, 0, _HOVER])
        for place, touching in ((begin + up, 0), (begin, 1), (end, 1), (end + up, 1)):
            yield np.array([*place, *down, 0, touching])


def _moved(action: Array, shift: Array, turn: Array) -> Array:
    rotation = Rotation.from_rotvec(turn) * Rotation.from_quat(action[3:7])
    return np.concatenate([action[:3] + shift, rotation.as_quat(), action[7:]])
