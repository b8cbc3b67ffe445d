"""A scripted, untidy hand puts the cube in the tray, and is recorded as LeRobot would."""

import json
from collections.abc import Iterator
from io import BytesIO
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from benchmarks.arms.cell import FPS, SIZE, Cell, Layout
from benchmarks.arms.model import CUBE, TRAY
from maniegs.base.arrays import Array
from maniegs.geometry.poses import poses_through, rigid_matrix

SENTENCE = "put the cube in the tray"

_OPEN, _SHUT = 38.0, 2.0  # of the jaw's 100
_TREMOR = 0.004  # radians


def home_of(cell: Cell) -> Array:
    """The joints with which the hand points down, before the base."""
    count = len(cell.arm.driven)
    target = _downwards(np.array([0.48, 0, 0.25]) * cell.reach, np.pi / 2)
    starts = np.random.default_rng(0).uniform(-1.5, 1.5, (40, count))
    walks = [
        cell.arm.walk(s, cell.arm.frames(s)[-1] @ cell.tool, np.array([target] * 3)) for s in starts
    ]
    solved = [each.joints[-1] for each in walks if not each.failures[-1]]
    return max(
        solved,
        key=lambda joints: cell.arm.frames(joints)[:, 2, 3].sum() - 0.05 * np.abs(joints).sum(),
    )


def record(cell: Cell, root: Path, episodes: int, seed: int, tilt: float = 0.06) -> None:
    """As a LeRobot dataset of version 2.1, with the joints in degrees and no calibration."""
    rng, home, number = np.random.default_rng(seed), home_of(cell), 0
    (root / "data/chunk-000").mkdir(parents=True)
    while number < episodes:
        has_jaw = len(cell.motors) > len(home)
        cell.reset(Layout.drawn(rng), np.append(home, [np.radians(30)] * has_jaw))
        rows = [
            _row(cell, action, number, frame)
            for frame, action in enumerate(_actions(cell, home, tilt, rng))
        ]
        if cell.is_solved or not has_jaw:  # a person would delete a failed take
            pq.write_table(
                pa.Table.from_pylist(rows), root / f"data/chunk-000/episode_{number:06}.parquet"
            )
            number += 1
    motors = {"dtype": "float32", "shape": [len(cell.motors)], "names": cell.motors}
    features = {
        "action": motors,
        "observation.state": motors,
        "observation.images.front": {"dtype": "image", "shape": [*SIZE, 3]},
        "observation.images.front_depth": {
            "dtype": "image",
            "shape": [*SIZE, 1],
            "info": {"is_depth_map": True},
        },
    }
    (meta := root / "meta").mkdir()
    (meta / "info.json").write_text(
        json.dumps({"codebase_version": "v2.1", "fps": FPS, "features": features})
    )
    (meta / "tasks.jsonl").write_text(json.dumps({"task_index": 0, "task": SENTENCE}))


def _row(cell: Cell, action: Array, episode: int, frame: int) -> dict[str, Any]:
    seen = cell.get_observation(recording=True)
    cell.send_action(dict(zip(cell.motors, action, strict=False)))
    images = {
        f"observation.images.{name}": {"bytes": _encoded(seen[name])}
        for name in ("front", "front_depth")
    }
    return images | {
        "action": action[: len(cell.motors)].tolist(),
        "observation.state": [seen[name] for name in cell.motors],
        "timestamp": frame / FPS,
        "frame_index": frame,
        "episode_index": episode,
        "task_index": 0,
    }


def _actions(cell: Cell, home: Array, tilt: float, rng: np.random.Generator) -> Iterator[Array]:
    """Each demo has its own heights, pace and lean, and takes the cube by either pair of faces."""
    cube, tray = cell.data.body(CUBE), cell.data.body(TRAY)
    facing = np.arctan2(cube.xmat[3], cube.xmat[0])
    wanted = np.pi / 2 + np.arctan2(*cube.xpos[1::-1]) + rng.uniform(-0.5, 0.5)
    turn = facing + np.pi / 2 * np.round((wanted - facing) / (np.pi / 2))
    placing = (
        turn + np.arctan2(*tray.xpos[1::-1]) - np.arctan2(*cube.xpos[1::-1]) + rng.normal(0, 0.2)
    )

    def at(place: Array, height: float, turn: float, scatter: float) -> Array:
        pose = _downwards(place + np.append(rng.normal(0, scatter, 2), height), turn)
        pose[:3, :3] = (
            Rotation.from_rotvec(rng.normal(0, tilt, 3) * [1, 1, 0]).as_matrix() @ pose[:3, :3]
        )
        return pose

    start, high = cell.arm.frames(home)[-1] @ cell.tool, rng.uniform(0.05, 0.08, 3)
    aside = -0.005 * _downwards(cube.xpos, turn)[:3, 1]  # so that the fixed jaw clears it
    grasp, release = at(cube.xpos + aside, 0.003, turn, 0.001), at(tray.xpos, 0.026, placing, 0.004)
    legs = [
        (at(cube.xpos + aside, high[0], turn, 0.003), _OPEN, 1.2),
        (grasp, _OPEN, 0.9),
        (grasp, _SHUT, 0.7),
        (at(cube.xpos, high[1], turn, 0.008), _SHUT, 0.7),
        (at(tray.xpos, high[1], placing, 0.006), _SHUT, 1.3),
        (release, _SHUT, 0.7),
        (release, _OPEN, 0.6),
        (at(tray.xpos, high[2] + 0.02, placing, 0.008), _OPEN, 0.7),
    ]
    poses, jaws = [start], [_OPEN]
    for (before, opening, _), (after, then, seconds) in pairwise([(start, _OPEN, 0), *legs]):
        count = round(FPS * seconds * rng.uniform(0.85, 1.3))
        eased = np.rint(49.5 - 49.5 * np.cos(np.linspace(0, np.pi, count))).astype(int)
        poses += [*poses_through(np.array([before, after]), 100)[eased]]
        jaws += [*(opening + (then - opening) * eased / 99)]
    joints = cell.arm.walk(home, start, np.array(poses + poses[-1:] * 4)).joints
    joints += (
        3 * _TREMOR * gaussian_filter1d(rng.normal(size=joints.shape), 3, axis=0) / (4 * cell.reach)
    )
    yield from np.column_stack([np.degrees(joints), jaws + jaws[-1:] * 4])


def _downwards(place: Array, turn: float) -> Array:
    return rigid_matrix(Rotation.from_euler("xz", [np.pi, turn]).as_matrix(), place)


def _encoded(image: Array) -> bytes:
    Image.fromarray(image).save(content := BytesIO(), "PNG", compress_level=1)
    return content.getvalue()
