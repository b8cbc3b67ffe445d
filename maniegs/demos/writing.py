"""An episode from what the robot saw at its start and after each action."""

from collections.abc import Mapping, Sequence
from operator import length_hint
from pathlib import Path
from typing import Any

import numpy as np

from maniegs.base.errors import InputError
from maniegs.data.episode import Episode, loaders_of
from maniegs.data.episode_file import SUFFIXES, write_episode
from maniegs.data.observation import Observation, check_numbers, check_observation


def write_demo(
    path: Path | str,
    observations: Sequence[Observation],
    task: str,
    *,
    phrasings: Sequence[str] = (),
    ignore_collisions: Sequence[bool] | None = None,
) -> None:
    """Write an episode file. Each observation's gripper is the action of the one before it.

    `phrasings` are other wordings of the instruction. `ignore_collisions` has a flag an action.
    """
    path = Path(path)
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: an episode file's name ends in {' or '.join(SUFFIXES)}")
    if isinstance(phrasings, str) or not np.iterable(phrasings):
        raise InputError(f"{path}: phrasings must be a list of sentences")
    if isinstance(observations, Mapping) or not np.iterable(observations):
        raise InputError(f"{path}: observations must be a list, with one for each keyframe")
    _check_alike(path, observations := list(observations))
    actions = len(observations) - 1
    flags = [False] * actions if ignore_collisions is None else ignore_collisions
    check_numbers(path, "ignore_collisions", flags, (length_hint(flags, actions),))
    if len(flags) != actions:
        raise InputError(f"{path}: {len(flags)} ignore_collisions flags for {actions} actions")
    instructions = [observations[0]["instruction"], *phrasings]
    episode = episode_of(str(path), task, observations, instructions, flags)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_episode(path, episode)


def episode_of(
    source: str,
    task: str,
    observations: Sequence[Any],
    instructions: list[str],
    ignore_collisions: Sequence[float],
) -> Episode:
    """Every observation after the first is a keyframe."""

    def series(name: str) -> Any:
        return np.array([observation[name] for observation in observations], dtype=float)

    return Episode(
        source=source,
        task=task,
        variation=0,
        instructions=instructions,
        keyframes=list(range(1, len(observations))),
        base_pose=series("base_pose")[0],
        gripper_pose=series("gripper_pose"),
        gripper_open=series("gripper_open"),
        finger_positions=series("finger_positions"),
        ignore_collisions=np.array([0, *ignore_collisions], dtype=float),
        joint_positions=series("joint_positions") if _joint_count(observations[0]) else None,
        views=loaders_of({frame: seen["cameras"] for frame, seen in enumerate(observations)}),
    )


def _check_alike(path: Path, observations: Sequence[Observation]) -> None:
    if len(observations) < 2:
        raise InputError(f"{path}: needs an observation of the start, and one after each action")
    first = observations[0]
    for index, seen in enumerate(observations):
        source = f"{path}, observation {index}"
        check_observation(seen, None, source)
        if _layout(seen) != _layout(first):
            raise InputError(f"{source}: has {_layout(seen)}, but the first has {_layout(first)}")
        if not np.allclose(seen["base_pose"], first["base_pose"], atol=1e-3):
            raise InputError(f"{source}: the base has moved; an episode has one base_pose")


def _layout(seen: Observation) -> str:
    sizes = {
        name: seen["cameras"][name]["depth"].shape for name in sorted(seen["cameras"], key=str)
    }
    return f"cameras {sizes} and {_joint_count(seen)} joints"


def _joint_count(seen: Observation) -> int:
    return 0 if (joints := seen.get("joint_positions")) is None else len(joints)
