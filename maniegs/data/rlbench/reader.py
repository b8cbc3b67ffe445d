"""One RLBench episode folder, in the protocol's layout or the per-variation one."""

import os
import re
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from maniegs.base.arrays import Array
from maniegs.base.errors import reading
from maniegs.base.limits import check_limit
from maniegs.data.episode import Episode, ViewLoader
from maniegs.data.observation import check_poses
from maniegs.data.rlbench.pickles import read_pickle
from maniegs.data.rlbench.state import BASE_POSE, robot_state
from maniegs.data.rlbench.views import StoredView, numbered, read_nerf_view

STATE_FILE = "low_dim_obs.pkl"

_BASE_FILE = "base_pose.txt"
_UNDER_THE_TABLE = BASE_POSE[2] - 0.1

_Views = dict[str, dict[int, ViewLoader]]


def read_rlbench_episode(folder: Path) -> Episode:
    """Read an episode's state now, and its images when they are asked for."""
    path = folder / STATE_FILE
    warnings: list[str] = []
    task, variation_folder = place_in_dataset(folder)
    with reading(path, "an RLBench demo", AttributeError, KeyError, TypeError, ValueError):
        demo = read_pickle(path)
        frames = demo if isinstance(demo, list) else demo._observations
        check_limit(path, len(frames), "frames")
        generator = getattr(demo, "random_seed", None)  # a real robot's is any placeholder
        state = robot_state(frames, str(folder))
        state["base_pose"] = _base_pose(folder, state["gripper_pose"], warnings)
        return Episode(
            source=str(folder),
            task=task,
            variation=_variation(folder, variation_folder),
            instructions=_instructions(folder, variation_folder, task, warnings),
            **state,
            views=_camera_views(folder, frames, warnings) | _nerf_views(folder, frames, warnings),
            random_state=np.hstack(generator[1:]) if isinstance(generator, tuple | list) else None,
            warnings=tuple(warnings),
        )


def place_in_dataset(folder: Path) -> tuple[str, Path]:
    """The task's name and the variation's folder, from `<task>/<variation>/episodes/<episode>`."""
    parent = Path(os.path.abspath(folder)).parent
    if parent.name == "episodes":
        return parent.parent.parent.name, parent.parent
    return parent.name, parent


def _base_pose(folder: Path, gripper_poses: Array, warnings: list[str]) -> Array:
    """From the nearest file that gives it, up to the dataset's root; or else RLBench's own."""
    episode = Path(os.path.abspath(folder))
    for path in (place / _BASE_FILE for place in (episode, *episode.parents[:4])):
        if path.exists():
            with reading(path, "the base's pose", ValueError):
                pose = np.array(path.read_text("utf-8-sig").replace(",", " ").split(), dtype=float)
            check_poses(path, "the pose", pose)
            return pose
    if gripper_poses[:, 2].min() > _UNDER_THE_TABLE:
        return np.array(BASE_POSE)
    warnings.append(
        f"{episode.parent}: the gripper goes below RLBench's table, so this is another robot, "
        "whose base is taken to be the world's origin. To confirm or correct that, write its pose "
        f"(x y z qx qy qz qw) into a file {_BASE_FILE} there"
    )
    return np.array([0, 0, 0, 0, 0, 0, 1.0])


def _variation(folder: Path, variation_folder: Path) -> int:
    if (path := folder / "variation_number.pkl").exists():
        with reading(path, "a variation's number", TypeError, ValueError):
            return int(read_pickle(path))
    named = re.fullmatch("variation([0-9]+)", variation_folder.name)
    return int(named[1]) if named else 0


def _instructions(
    folder: Path, variation_folder: Path, task: str, warnings: list[str]
) -> list[str]:
    problem = f"{folder}: has no variation_descriptions.pkl"
    for path in (place / "variation_descriptions.pkl" for place in (folder, variation_folder)):
        if path.exists():
            stored = read_pickle(path)
            listed = list(stored) if isinstance(stored, list | tuple) else []
            if listed and all(isinstance(each, str) and each.strip() for each in listed):
                return [str(sentence) for sentence in listed]
            problem = f"{path}: holds no list of sentences"
    sentence = task.replace("_", " ")
    warnings.append(f"{problem}; the instruction is taken to be '{sentence}'")
    return [sentence]


def _camera_views(folder: Path, frames: list[Any], warnings: list[str]) -> _Views:
    views: _Views = defaultdict(dict)
    for rgb_folder in sorted(folder.glob("[!.]*_rgb")):
        camera = rgb_folder.name.removesuffix("_rgb")
        depth_folder = folder / f"{camera}_depth"
        rgb, depth = numbered(rgb_folder, ".png"), numbered(depth_folder, ".png")
        usable = {frame for frame in rgb & depth if frame < len(frames)}
        if unusable := sorted((rgb | depth) - usable):
            warnings.append(
                f"{folder}: {len(unusable)} frames of camera '{camera}' lack their colour, depth "
                f"or state and are left out, first {unusable[0]}.png"
            )
        for frame in sorted(usable):
            misc = frames[frame].misc
            views[camera][frame] = StoredView(
                rgb=rgb_folder / f"{frame}.png",
                depth=depth_folder / f"{frame}.png",
                intrinsics=np.reshape(misc[f"{camera}_camera_intrinsics"], (3, 3)),
                extrinsics=np.reshape(misc[f"{camera}_camera_extrinsics"], (4, 4)),
                near=float(misc[f"{camera}_camera_near"]),
                far=float(misc[f"{camera}_camera_far"]),
            )
    return dict(views)


def _nerf_views(folder: Path, frames: list[Any], warnings: list[str]) -> _Views:
    """ManiGaussian's extra views, as cameras `nerf_00` and on. Folder t shows frame t + 1."""
    root = folder / "nerf_data"
    times = numbered(root, "")
    if times and max(times) + 1 >= len(frames):
        warnings.append(
            f"{root}: has folder {max(times)} for a demo of {len(frames)} frames. Views of a "
            "failed attempt have shifted the rest, so all are left out"
        )
        return {}
    views: _Views = defaultdict(dict)
    for time in sorted(times):
        shots = root / str(time)
        for number in sorted(numbered(shots / "images", ".png")):
            views[f"nerf_{number:02}"][time + 1] = partial(read_nerf_view, shots, number)
    return dict(views)
