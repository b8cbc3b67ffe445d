"""Bringing a folder of episode files up to date with a source's recordings. Nothing is deleted."""

import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import NoReturn

import numpy as np

from maniegs.base.console import say, track, warn
from maniegs.base.errors import InputError
from maniegs.base.files import claimed
from maniegs.data.episode import Episode, difference
from maniegs.data.episode_file import REPLACED, read_episode, set_aside, write_episode
from maniegs.data.foreign.layouts import read_recordings
from maniegs.data.foreign.recording import Recording, Recordings
from maniegs.demos.importing.destination import episode_files, folder_for, read_record, write_record
from maniegs.demos.importing.episodes import Importer

_SHOWN = 3
_RELABELLED = "every motion ignores collisions"

Readers = dict[str, Callable[[], Recording]]  # by the name of the episode's file


def first_recording(source: Path) -> Recording:
    """The first that can be read. It must have depth."""
    failures = []
    for read in read_recordings(source).values():
        try:
            first = read()
        except InputError as failure:
            failures.append(failure)
            continue
        _check_depth(first)
        return first
    raise failures[0] if failures else InputError(f"{source}: holds no episodes")


def import_dataset(
    source: Path, rig_file: Path, out: Path, overwrite: bool = False
) -> list[Episode]:
    """Write `out/<source>/<episode>.h5`. One that fails does not keep the others from it."""
    importer = Importer.of(rig_file)
    readers = _by_file(read_recordings(source, importer.rig.time, importer.rig.mask))
    if not readers:
        raise InputError(f"{source}: holds no episodes")

    def came_from_it(path: Path) -> bool:
        with suppress(InputError, KeyError):
            return _same_take(read_episode(path), importer.episode(readers[path.name]()))
        return False

    with claimed(folder := folder_for(source, out, came_from_it)):
        paths = _update(folder, source, readers, importer, overwrite)
    episodes = [read_episode(path) for path in paths]
    is_logged = not isinstance(importer.rig.fingers.values, int | float)
    if is_logged and not any(np.ptp(episode.gripper_open) for episode in episodes):
        warn("the gripper never opens or closes; if it should, check fingers.values in the rig")
    return episodes


def _update(
    folder: Path, source: Path, readers: Readers, importer: Importer, overwrite: bool
) -> list[Path]:
    """Episodes that replace others wait in a hidden folder, until all of them are there."""
    paths, failures = [folder / name for name in readers], list[str]()
    earlier = _imported_before(folder, paths)

    def convert(path: Path, into: Path) -> str | None:
        """Returns how an earlier file differs. It is left alone if it does not, or must stay."""
        try:
            with _named(recording := readers[path.name]()):
                _check_depth(recording)
                episode = importer.episode(recording)
                change = _change(path, episode) if path in earlier else None
                if path not in earlier or (change and (overwrite or change == _RELABELLED)):
                    for doubt in importer.doubts_about(episode):
                        warn(doubt)
                    write_episode(into / path.name, episode)
                return change
        except InputError as failure:
            failures.append(str(failure))
            return None

    with _emptied(folder / ".waiting") as waiting:
        again = track([path for path in paths if path in earlier], "Comparing")
        changes = {path: change for path in again if (change := convert(path, waiting))}
        changes |= dict.fromkeys(sorted(earlier - {*paths}), "its recording is gone")
        if failures:
            outcome = f"{len(failures)} of the episodes in {folder} cannot be imported again"
            _fail(f"{outcome}, so nothing there was changed", failures[:1])
        listed = [f"{path.name}: {how}" for path, how in changes.items() if how != _RELABELLED]
        if listed and not overwrite:
            raise InputError(
                f"{folder}: {len(listed)} of its episodes are not what the rig and the recordings "
                "now give. Add --overwrite to replace them, or choose another --out:\n  "
                + "\n  ".join(listed[:_SHOWN])
            )
        for path in changes:
            set_aside(path)
            if (waiting / path.name).exists():
                (waiting / path.name).rename(path)
        if changes:
            say(f"The earlier files of {len(changes)} episodes are kept in {folder / REPLACED}")

    write_record(folder, source, paths, importer.rig)
    for path in track([path for path in paths if path not in earlier], "Importing"):
        convert(path, folder)
    if failures:
        shown = failures[: _SHOWN if len(failures) < len(paths) else 1]
        _fail(f"{len(failures)} of {len(paths)} episodes were not imported", shown)
    return paths


def _fail(outcome: str, causes: list[str]) -> NoReturn:
    raise InputError("\n  ".join([f"{outcome}. Mend this, and run the command again:", *causes]))


def _imported_before(folder: Path, paths: list[Path]) -> set[Path]:
    present, record = set(episode_files(folder)), read_record(folder)
    if record and record.files is None:
        for path in sorted(present - {*paths}):
            warn(f"{path}: is of no recording. If its take was deleted, delete it too")
        return present & {*paths}
    own = present & {folder / name for name in (record and record.files) or ()}
    if others := sorted((present - own) & {*paths}):
        raise InputError(f"{others[0]}: was not imported, but has a recording's name; rename it")
    return own


def _change(path: Path, episode: Episode) -> str | None:
    try:
        stored = read_episode(path)
        part = difference(stored, episode)
    except InputError:
        return "it cannot be read"
    # The first release flagged every motion, which no one chose.
    if part == "ignore_collisions" and stored.ignore_collisions[stored.keyframes].all():
        return _RELABELLED
    return part and f"it differs in {part}"


def _same_take(stored: Episode, episode: Episode) -> bool:
    """Whether some part of the robot moves in the same way in both, whatever else a rig changes."""
    return any(
        np.shape(ours) == np.shape(theirs)
        and ours is not None
        and np.ptp(ours, axis=0).any()
        and np.allclose(ours, theirs)
        for name in ("gripper_pose", "finger_positions", "joint_positions")
        for ours, theirs in [(getattr(stored, name), getattr(episode, name))]
    )


def _check_depth(recording: Recording) -> None:
    if not any(images.is_depth for images in recording.images.values()):
        for name, reason in recording.unusable.items():
            if "*" in name:  # a series of images, which may be the depth
                raise InputError(f"{recording.source}: {reason}")
        names = ", ".join(recording.images)
        held = f"only colour images ({names})" if names else "no images"
        raise InputError(
            f"{recording.source}: has no depth, and {held}. ManiEGS sees the scene in 3D, so it "
            "cannot learn from this dataset: record again with a depth camera"
        )


def _by_file(recordings: Recordings) -> Readers:
    readers, taken = Readers(), set[str]()
    for name, read in recordings.items():
        stem = re.sub(r"[^\w.-]|^\.", "_", name)
        names = (f"{stem}{f'-{number}' * (number > 1)}.h5" for number in count(1))
        file = next(each for each in names if each.lower() not in taken)
        readers[file] = read
        taken.add(file.lower())
    return readers


@contextmanager
def _named(recording: Recording) -> Iterator[None]:
    try:
        yield
    except InputError as failure:
        cause = str(failure).removeprefix(recording.source)
        raise InputError(
            recording.source + (cause if cause[0] in ",:" else f": {cause}")
        ) from failure


@contextmanager
def _emptied(folder: Path) -> Iterator[Path]:
    """A folder that is empty at first, even after a kill, and gone afterwards."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder)
