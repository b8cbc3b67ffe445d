"""Perception on real depth images, with the camera's pose wrong by up to 2 cm and 2 degrees.

    python -m benchmarks.robustness.real_frames FOLDER

Each .npz file holds `rgb`, `depth_mm`, `intrinsics` and a `camera_to_world` that puts the table at
z = 0. Its `labels` are 0 for no reading, 1 for the table and 2 on for objects.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import typer
from scipy.spatial import KDTree

from agents.config import load_config
from maniegs.base.tables import format_table
from maniegs.disturbances.sensor import miscalibrated
from maniegs.geometry.depth import unproject
from maniegs.geometry.poses import transform_points
from maniegs.perception.parts import Part
from maniegs.perception.perception import Perception

SCENE = replace(load_config("cpu").scene, table_height=0.0)
POSES = 20


def observation_of(file, rng):
    def error(largest):
        direction = rng.normal(size=3)
        return direction / np.linalg.norm(direction) * rng.uniform(0.5, 1) * largest

    view = {name: file[name] for name in ("rgb", "intrinsics", "camera_to_world")}
    view["depth"] = file["depth_mm"] / np.float32(1000)
    return {
        "cameras": {"front": miscalibrated(view, error(0.02), error(2))},
        "gripper_pose": np.array([0.3, 0, 0.8, 0, 1, 0, 0]),
        "base_pose": np.array([0, 0, 0, 0, 0, 0, 1.0]),
        "gripper_open": 1.0,
        "finger_positions": np.full(2, 0.04),
        "instruction": "look",
    }


def shares(file, observation, scene, rng):
    """Of the labelled object pixels in the workspace, those kept; of the tokens, those on one."""
    perception, labels = Perception(scene), file["labels"]
    seen = perception.first_view(observation)
    in_camera = unproject(observation["cameras"]["front"]["depth"], file["intrinsics"])
    read = (labels > 0) & np.isfinite(in_camera[..., 2])
    points = transform_points(seen.pose, in_camera[read])
    projected = in_camera[read] @ seen.camera.intrinsics.numpy().T
    u, v = np.round(projected[:, :2] / projected[:, 2:]).astype(int).T
    parts = np.pad(seen.parts, (0, 1))[v, u]  # pooling leaves a few last rows and columns out
    wanted = (labels[read] > 1) & scene.workspace.holds(points)
    centres = perception.frame(observation).scene(scene, rng).patches.means[:, 0]
    under_tokens = labels[read][KDTree(points).query(centres)[1]]
    return (parts[wanted] == Part.OBJECT).mean(), (under_tokens > 1).mean()


def main(folder: Path) -> None:
    rows = []
    for path in sorted(folder.glob("*.npz")):
        if "labels" in (file := dict(np.load(path))):
            rng = np.random.default_rng(0)
            found = [shares(file, observation_of(file, rng), SCENE, rng) for _ in range(POSES)]
            columns = (f"{each.mean():.1f} ({each.min():.1f})" for each in 100 * np.array(found).T)
            rows.append([path.stem, *columns])
    print(f"The mean of {POSES} wrong poses, and the worst")
    print(format_table(["", "object pixels kept %", "tokens on objects %"], rows))


if __name__ == "__main__":
    typer.run(main)
