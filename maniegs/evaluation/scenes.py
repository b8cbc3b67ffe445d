"""Which scenes are drawn. Each split has its own seeds, so that scenes cannot leak between them."""

import hashlib
from collections import Counter
from collections.abc import Sequence

from maniegs.data.episode import Episode, SceneSeed
from maniegs.errors import InputError, unknown_name

_SPLITS = ("train", "val", "test")
_RESIDUES = 4


def check_split(split: str) -> None:
    if split not in _SPLITS:
        raise unknown_name("split", split, _SPLITS)


def scene_seed(split: str, seed: int, task: str, index: int, attempt: int = 0) -> int:
    """The seed for `env.reset`. Its remainder names the split."""
    check_split(split)
    digest = hashlib.sha256(f"{split}/{seed}/{task}/{index}/{attempt}".encode()).digest()
    return int.from_bytes(digest[:6], "big") * _RESIDUES + _SPLITS.index(split)


def drawn_scenes(
    env: str, tasks: Sequence[str], count: int, seed: int, split: str
) -> list[SceneSeed]:
    return [
        SceneSeed(env, task, scene_seed(split, seed, task, index))
        for task in tasks
        for index in range(count)
    ]


def recorded_scenes(
    env: str, episodes: Sequence[Episode], tasks: Sequence[str] | None, most: int
) -> list[SceneSeed]:
    """The scenes of the first `most` episodes of each task; of every task there is, for None."""
    scenes, taken = [], Counter[str]()
    for episode in episodes:
        if (tasks is None or episode.task in tasks) and taken[episode.task] < most:
            if episode.scene is None or episode.scene.env != env:
                raise InputError(f"{episode.source}: was not recorded in the environment '{env}'")
            scenes.append(episode.scene)
            taken[episode.task] += 1
    if missing := [task for task in tasks or () if task not in taken]:
        raise InputError(f"the data holds no episode of {', '.join(missing)}")
    return scenes
