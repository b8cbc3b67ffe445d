"""Writing an episode file for each recording of a source, or resuming that."""

import json
import re
import warnings
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from maniegs.base.console import track, warn
from maniegs.base.errors import InputError, reading
from maniegs.base.files import check_format, claimed, write_json
from maniegs.data.episode import Episode
from maniegs.data.episode_file import read_episode
from maniegs.data.foreign.layouts import read_recordings
from maniegs.data.foreign.recording import Recording, Recordings
from maniegs.demos.importing.observations import observations_of
from maniegs.demos.importing.rig import Rig, read_rig
from maniegs.demos.writing import write_demo
from maniegs.robots.arm import Arm
from maniegs.robots.chain import ChainArm
from maniegs.robots.urdf import read_urdf

_FORMAT, _FORMAT_VERSION = "maniegs-import", 1
_FAILURES_SHOWN = 3


def open_source(source: Path) -> tuple[Recordings, Recording]:
    """Its recordings, and the first that can be read. That one must have depth."""
    recordings, failures = read_recordings(source), []
    for read in recordings.values():
        try:
            first = read()
        except InputError as failure:
            failures.append(failure)
            continue
        if not any(images.is_depth for images in first.images.values()):
            held = (
                f"only colour images ({', '.join(first.images)})" if first.images else "no images"
            )
            raise InputError(
                f"{source}: has no depth, and {held}. ManiEGS sees the scene in 3D, so it cannot "
                "learn from this dataset: record again with a depth camera"
            )
        return recordings, first
    raise failures[0] if failures else InputError(f"{source}: holds no episodes")


def import_dataset(
    source: Path, rig_file: Path, out: Path, overwrite: bool = False
) -> list[Episode]:
    """Write `out/<source>/<episode>.h5`. One that fails does not keep the others from it."""
    (recordings, _), rig = open_source(source), read_rig(rig_file)
    arm = ChainArm(read_urdf(rig.urdf, rig_file.parent)) if rig.urdf else None
    folder = out / (source.resolve().name if source.is_dir() else source.stem)
    if folder.resolve().is_relative_to(source.resolve()):
        raise InputError(f"{folder}: lies within {source}; choose another --out")

    episodes, failures = [], []
    with claimed(folder):
        _begin(folder, rig, overwrite)
        for name in track(list(recordings), "Importing"):
            path = folder / (re.sub(r"[^\w.-]|^\.", "_", name) + ".h5")
            try:
                episodes.append(_convert(recordings[name](), rig, arm, path))
            except InputError as failure:
                failures.append(str(failure))
    if failures:
        counted = f"{len(failures)} of {len(recordings)} episodes were not imported"
        shown = failures[: _FAILURES_SHOWN if episodes else 1]
        raise InputError("\n  ".join([f"{counted}. Mend this, and run the command again:", *shown]))
    is_logged = not isinstance(rig.fingers.values, int | float)
    if is_logged and not any(np.ptp(episode.gripper_open) for episode in episodes):
        warn("the gripper never opens or closes; if it should, check fingers.values in the rig")
    return episodes


def _begin(folder: Path, rig: Rig, overwrite: bool) -> None:
    """Note the rig in the folder, so that it never holds episodes of two."""
    path, record = folder / "import.json", {"rig": asdict(rig)}
    if earlier := list(folder.glob("*.h5")):
        if not path.exists():
            raise InputError(
                f"{folder}: holds episodes that were not imported; choose another --out"
            )
        with reading(path, "the record of the import", ValueError, KeyError, AttributeError):
            stored = json.loads(path.read_text("utf-8"))
            check_format(path, stored, _FORMAT, _FORMAT_VERSION)
        if not overwrite and (changed := _changed_keys(stored.get("rig") or {}, record["rig"])):
            raise InputError(
                f"{folder}: was imported with a rig that differs in {', '.join(changed)}; "
                "add --overwrite to import it anew, or choose another --out"
            )
    for episode in earlier if overwrite else ():
        episode.unlink()
    write_json(path, {"format": _FORMAT, "format_version": _FORMAT_VERSION} | record)


def _changed_keys(stored: dict[str, Any], wanted: dict[str, Any]) -> list[str]:
    return [key for key, value in wanted.items() if stored.get(key) != value]


def _convert(recording: Recording, rig: Rig, arm: Arm | None, path: Path) -> Episode:
    try:
        if not (fps := rig.fps or recording.fps):
            raise InputError("has no frame rate; give one in the rig, as in fps: 20")
        observations = observations_of(recording, rig, arm)
        if not path.exists():
            task = rig.task or re.sub(r"\W+", "_", observations[0]["instruction"].lower()).strip(
                "_"
            )
            with warnings.catch_warnings(record=True, action="always") as doubts:
                write_demo(path, observations, task[:60], fps=fps)
            for doubt in doubts or ():
                warn(str(doubt.message))
    except InputError as failure:
        cause = str(failure).removeprefix(str(path)).removeprefix(recording.source)
        raise InputError(
            recording.source + (cause if cause[0] in ",:" else f": {cause}")
        ) from failure
    episode, poses = read_episode(path), np.array([seen["gripper_pose"] for seen in observations])
    if poses.shape != episode.gripper_pose.shape or not np.allclose(poses, episode.gripper_pose):
        raise InputError(
            f"{path}: holds another recording than {recording.source}; add --overwrite to import "
            "it anew, or choose another --out"
        )
    return episode
