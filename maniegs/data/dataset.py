"""Finding the episodes under a path, whichever kind they are."""

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from maniegs.base.console import track, warn
from maniegs.base.errors import InputError, reading
from maniegs.data.episode import Episode
from maniegs.data.episode_file import SUFFIXES, read_episode
from maniegs.data.foreign.layouts import import_hint
from maniegs.data.foreign.recording import natural_order
from maniegs.data.rlbench.reader import STATE_FILE, place_in_dataset, read_rlbench_episode

_WARNINGS_SHOWN = 5


def read_dataset(
    root: Path, *, tasks: Collection[str] | None = None, quiet: bool = False
) -> list[Episode]:
    """Every episode at or below `root`, or only those of `tasks`, in natural order."""
    if not root.exists():
        raise InputError(f"{root}: no such folder")
    try:
        episodes = _read_all(root, tasks)
    except InputError as failure:
        if hint := import_hint(root):
            raise InputError(f"{failure}.{hint}") from failure
        raise
    episodes = [episode for episode in episodes if tasks is None or episode.task in tasks]
    if not quiet:
        warnings = warnings_of(episodes)
        for message in warnings[:_WARNINGS_SHOWN]:
            warn(message)
        if len(warnings) > _WARNINGS_SHOWN:
            warn(f"{len(warnings) - _WARNINGS_SHOWN} more; `inspect` lists them all")
    return episodes


def warnings_of(episodes: Sequence[Episode]) -> list[str]:
    return list(dict.fromkeys(message for episode in episodes for message in episode.warnings))


def _read_all(root: Path, tasks: Collection[str] | None) -> list[Episode]:
    with reading(root, "the folder"):
        paths = list(_episode_paths(root, set()))
    if not paths:
        raise InputError(
            f"{root}: holds no episodes (*.h5 files, or RLBench folders with {STATE_FILE})"
        )
    if tasks is not None:  # RLBench's pickles are slow to read, and its folders name the task
        paths = [path for path in paths if not path.is_dir() or place_in_dataset(path)[0] in tasks]
    return [
        read_rlbench_episode(path) if path.is_dir() else read_episode(path)
        for path in track(paths, "Reading")
    ]


def _episode_paths(path: Path, visited: set[Path]) -> Iterator[Path]:
    if not path.is_dir():
        if path.suffix.lower() in SUFFIXES:
            yield path
        elif path.is_symlink() and not path.exists():
            warn(f"{path}: is a link to {path.readlink()}, which does not exist")
        return
    if (target := path.resolve()) in visited:  # links may form a loop
        return
    visited.add(target)
    # Images with no state are a broken episode, which must be reported and not passed over.
    if (path / STATE_FILE).exists() or any(path.glob("[!.]*_rgb")):
        yield path
        return
    children = (child for child in path.iterdir() if not child.name.startswith((".", "__MACOSX")))
    found = [
        episode
        for child in sorted(children, key=lambda child: natural_order(child.name))
        for episode in _episode_paths(child, visited)
    ]
    if not found and path.parent.name == "episodes" and re.fullmatch("episode[0-9]+", path.name):
        warn(f"{path}: holds neither {STATE_FILE} nor images, and is left out")
    yield from found
