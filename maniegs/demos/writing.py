"""An episode from what the robot saw: at its keyframes, or all along its way."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from operator import length_hint
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError
from maniegs.data.episode import Episode, difference, loaders_of
from maniegs.data.episode_file import SUFFIXES, read_episode, set_aside, write_episode
from maniegs.data.keyframes.outliers import wild_poses
from maniegs.data.keyframes.selection import looks_dense, select_keyframes
from maniegs.data.observation import Observation, check_numbers, check_observation
from maniegs.demos.checks import doubts_about_colour, doubts_about_episode
from maniegs.demos.contacts import contact_flags


def write_demo(
    path: Path | str,
    observations: Sequence[Observation],
    task: str,
    *,
    phrasings: Sequence[str] = (),
    ignore_collisions: Sequence[bool] | None = None,
    fps: float | None = None,
    commanded: Array | None = None,
) -> None:
    """Write an episode file. Each observation's gripper is the action of the one before it.

    With `fps`, the observations are a dense recording at that rate, and its keyframes are found.
    Only their images are looked at, and `gripper_open` may be continuous or left out.
    `commanded` [T, 8] then has the pose, and the opening from 0 to 1, that led to each of them.
    `phrasings` are other wordings of the instruction. `ignore_collisions` has a flag for each
    observation after the first. By default, a dense recording's are set for motions in contact.
    Another demo that is at `path` already is kept in the folder `.replaced` beside it.
    """
    path = Path(path)
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: an episode file's name ends in {' or '.join(SUFFIXES)}")
    episode = demo_episode(path, observations, task, phrasings, ignore_collisions, fps, commanded)
    if fps is None and looks_dense(episode.gripper_pose):
        warnings.warn(
            f"{path}: these {len(episode.stops)} observations look like a dense recording, yet "
            "each becomes a keyframe. Give its frame rate, as in fps=20, to have them found",
            stacklevel=2,
        )
    for doubt in episode.warnings:
        warnings.warn(doubt, stacklevel=2)
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.is_file():
        write_episode(path, episode)
    elif not _holds(path, episode):
        with TemporaryDirectory(prefix=".", dir=path.parent) as folder:
            write_episode(written := Path(folder, path.name), episode)
            kept = set_aside(path)
            written.rename(path)
        warnings.warn(f"{path}: held another demo, which is now {kept}", stacklevel=2)


def _holds(path: Path, episode: Episode) -> bool:
    try:
        return not difference(read_episode(path), episode)
    except InputError:
        return False


def demo_episode(
    path: Path,
    observations: Sequence[Observation],
    task: str,
    phrasings: Sequence[str] = (),
    ignore_collisions: Sequence[bool] | None = None,
    fps: float | None = None,
    commanded: Array | None = None,
) -> Episode:
    """The episode that `write_demo` writes, with the doubts about it as its `warnings`."""
    if isinstance(phrasings, str) or not np.iterable(phrasings):
        raise InputError(f"{path}: phrasings must be a list of sentences")
    if isinstance(observations, Mapping) or not np.iterable(observations):
        raise InputError(f"{path}: observations must be a list, with one for each frame")
    if (actions := len(observations := list(observations)) - 1) < 1:
        raise InputError(f"{path}: needs an observation of the start, and one after each action")
    flags = [False] * actions if ignore_collisions is None else ignore_collisions
    check_numbers(path, "ignore_collisions", flags, (length_hint(flags, actions),))
    if len(flags) != actions:
        raise InputError(f"{path}: {len(flags)} ignore_collisions flags for {actions} actions")

    told = None
    if commanded is not None:
        if fps is None:
            raise InputError(f"{path}: commanded is for a dense recording, so give its fps too")
        check_numbers(path, "commanded", commanded, (actions + 1, 8))
        told = np.array(commanded, dtype=float)

    keyframes = list(range(1, actions + 1))
    if fps is not None:
        observations, keyframes = _with_keyframes(path, observations, fps)
        began = {keyframe: before for before, keyframe in pairwise([0, *keyframes])}
        flags = [any(flags[began.get(f, f - 1) : f]) for f in range(1, actions + 1)]
    _check_alike(path, {frame: observations[frame] for frame in (0, *keyframes)})
    instructions = [observations[0]["instruction"], *phrasings]
    episode = episode_of(str(path), task, observations, instructions, flags, keyframes)
    doubts = [*doubts_about_episode(episode, None), *doubts_about_colour(episode)]
    if fps is not None:
        episode = replace(episode, times=np.arange(actions + 1) / fps, commanded=told)
    if fps is not None and ignore_collisions is None:
        episode = replace(episode, ignore_collisions=contact_flags(episode))
    return replace(episode, warnings=tuple(doubts))


def episode_of(
    source: str,
    task: str,
    observations: Sequence[Any],
    instructions: list[str],
    ignore_collisions: Sequence[float],
    keyframes: Sequence[int] = (),
) -> Episode:
    """Unless `keyframes` are given, every observation after the first is one."""
    keyframes = keyframes or range(1, len(observations))
    has_joints = _joint_count(observations[0]) > 0
    return Episode(
        source=source,
        task=task,
        variation=0,
        instructions=instructions,
        keyframes=list(keyframes),
        base_pose=_series(observations, "base_pose")[0],
        gripper_pose=_series(observations, "gripper_pose"),
        gripper_open=_series(observations, "gripper_open"),
        finger_positions=_series(observations, "finger_positions"),
        ignore_collisions=np.array([0, *ignore_collisions], dtype=float),
        joint_positions=_series(observations, "joint_positions") if has_joints else None,
        views=loaders_of({frame: observations[frame]["cameras"] for frame in (0, *keyframes)}),
    )


def _with_keyframes(path: Path, stream: Sequence[Any], fps: float) -> tuple[list[Any], list[int]]:
    """The stream with a `gripper_open` of 0 or 1 and images at its stops alone; its keyframes."""
    if not all(isinstance(seen, Mapping) for seen in stream):
        raise InputError(f"{path}: each observation must be a dictionary")
    reported = stream[0].get("gripper_open") is not None
    left_out = {"cameras": {}} if reported else {"cameras": {}, "gripper_open": 0.0}
    states: list[Any] = [{**seen, **left_out} for seen in stream]
    _check_alike(path, dict(enumerate(states)))
    sound = np.flatnonzero(~wild_poses(_series(states, "gripper_pose")))
    sources = sound[np.searchsorted(sound, np.arange(len(states))).clip(max=len(sound) - 1)]
    states = [dict(states[frame]) for frame in sources]  # the next sound row stands for a wild one
    keyframes, is_open = select_keyframes(
        str(path),
        _series(states, "gripper_pose"),
        _series(states, "finger_positions"),
        _series(states, "gripper_open") if reported else None,
        fps,
    )
    for state, flag in zip(states, is_open, strict=True):
        state["gripper_open"] = flag
    for frame in (0, *keyframes):
        states[frame]["cameras"] = stream[sources[frame]].get("cameras")
    return states, keyframes


def _series(observations: Sequence[Any], name: str) -> Array:
    return np.array([observation[name] for observation in observations], dtype=float)


def _check_alike(path: Path, observations: Mapping[int, Observation]) -> None:
    first = observations[0]
    for index, seen in observations.items():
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
