"""Found keyframes against the expert's: by where they lie, and by replaying them."""

from pathlib import Path

import numpy as np

from envs.tabletop.env import TabletopEnv
from maniegs.demos.writing import demo_episode

WITHIN = 0.015  # metres


def found_actions(stream, fps, ignore_collisions=None):
    """The actions [K, 9] of the episode that `write_demo` makes of `stream`."""
    episode = demo_episode(Path("demo"), stream, "task", (), ignore_collisions, fps)
    return np.array([episode.action(keyframe) for keyframe in episode.keyframes])


def matches(found, expert):
    """How many of the expert's keyframes have one of their own among `found`, in order.

    Both hold poses. If these are followed by whether the gripper is open, that must agree too.
    """
    near = np.linalg.norm(expert[:, None, :3] - found[:, :3], axis=-1) < WITHIN
    alike = near & (expert[:, None, 7:] == found[:, 7:]).all(-1)
    most = np.zeros((len(expert) + 1, len(found) + 1), int)
    for row, column in np.ndindex(alike.shape):
        paired = most[row, column] + alike[row, column]
        most[row + 1, column + 1] = max(paired, most[row, column + 1], most[row + 1, column])
    return int(most[-1, -1])


def replays(task, seed, actions):
    """Whether these actions solve the scene within the tabletop's limit of steps."""
    env = TabletopEnv(task, cameras=())
    env.reset(seed=seed)
    for action in actions:
        *_, info = env.step(action)
        if "end" in info:
            return info["end"] == "success"
    return False
