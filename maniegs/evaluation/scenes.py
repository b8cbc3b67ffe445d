"""Which scenes are drawn. Each split has its own seeds, so that scenes cannot leak between them."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.ndimage import maximum_filter, minimum_filter

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError, unknown_name
from maniegs.data.dataset import read_dataset
from maniegs.data.episode import Episode, SceneSeed
from maniegs.data.observation import View

_SPLITS = ("train", "val", "test")
_RESIDUES = 4
_DEPTH_TOLERANCE, _COLOUR_TOLERANCE = 0.01, 40  # metres, and levels of 255
_MAX_CHANGED_SHARE = 0.001  # the share of pixels that may differ: highlights flicker


@dataclass(frozen=True, eq=False)
class Trial:
    """A scene to evaluate in, and the demonstration that was recorded in it, if any."""

    scene: SceneSeed
    demo: Episode | None = None

    @property
    def task(self) -> str:
        return self.scene.task

    def reset_options(self) -> dict[str, Any]:
        if self.demo is None:
            return {}
        return {"variation": self.demo.variation, "random_state": self.demo.random_state}

    def fingerprint(self) -> str:
        return (self.demo or self.scene).fingerprint()

    def differs_from_demo(self, first_views: dict[str, View]) -> bool | None:
        """Whether the scene looked unlike its demo's first frame; None if nothing compares."""
        for camera, seen in first_views.items():
            if self.demo is None or camera not in self.demo.cameras_at(0):
                continue
            stored = self.demo.views[camera][0]()
            if stored["depth"].shape == seen["depth"].shape:
                changed = _unmatched(stored, seen) | _unmatched(seen, stored)
                return bool(changed.mean() > _MAX_CHANGED_SHARE)
        return None


def _unmatched(first: View, second: View) -> Array:
    """The first's pixels that lie outside the range of the nine around them in the second.

    A thing that still swings or settles moves its whole outline by a pixel, in the same scene.
    """
    ours, theirs = (
        np.dstack([view["depth"] / _DEPTH_TOLERANCE, view["rgb"] / _COLOUR_TOLERANCE])
        for view in (first, second)
    )
    low, high = minimum_filter(theirs, (3, 3, 1)), maximum_filter(theirs, (3, 3, 1))
    return np.asarray(((ours < low - 1) | (ours > high + 1)).any(-1))


def check_split(split: str) -> None:
    if split not in _SPLITS:
        raise unknown_name("split", split, _SPLITS)


def scene_seed(split: str, seed: int, task: str, index: int, attempt: int = 0) -> int:
    """The seed for `env.reset`. Its remainder names the split."""
    check_split(split)
    digest = hashlib.sha256(f"{split}/{seed}/{task}/{index}/{attempt}".encode()).digest()
    return int.from_bytes(digest[:6], "big") * _RESIDUES + _SPLITS.index(split)


def drawn_trials(env: str, tasks: Sequence[str], count: int, seed: int, split: str) -> list[Trial]:
    return [
        Trial(SceneSeed(env, task, scene_seed(split, seed, task, index)))
        for task in tasks
        for index in range(count)
    ]


def recorded_trials(env: str, data: Path, tasks: Sequence[str] | None, most: int) -> list[Trial]:
    """The scenes of the first `most` episodes of each task; of every task there is, for None."""
    trials, taken = [], Counter[str]()
    for episode in read_dataset(data, tasks=tasks):
        if taken[episode.task] < most:
            if (scene := _scene_of(episode)) is None or scene.env != env:
                known = f"comes from --env {scene.env}" if scene else "does not store its scene"
                raise InputError(f"{episode.source}: {known}, so {env} cannot set it up")
            trials.append(Trial(scene, episode))
            taken[episode.task] += 1
    if missing := [task for task in tasks or () if task not in taken]:
        raise InputError(f"the data holds no episode of {', '.join(missing)}")
    return trials


def _scene_of(episode: Episode) -> SceneSeed | None:
    if episode.scene is not None or episode.random_state is None:
        return episode.scene
    # The stored state lays the scene out. This seed names the demo, and starts the planner.
    return SceneSeed("rlbench", episode.task, int(episode.fingerprint()[:12], 16))
