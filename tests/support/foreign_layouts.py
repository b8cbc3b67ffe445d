"""Writes recordings in other programs' layouts, and rigs for them."""

import json
from pathlib import Path

import h5py
import numpy as np
import yaml
from PIL import Image

from maniegs.data.rlbench.state import BASE_POSE

FIXTURES = Path(__file__).parents[1] / "demos/lerobot"
LABELS = ["x", "y", "z", "qx", "qy", "qz", "qw", "gripper"]


def rig_for(log, camera=None, **keys):
    """The rig of the LeRobot fixtures, with other `keys`, and other keys of its `camera`."""
    front = {
        "name": "front",
        "rgb": "observation.images.front",
        "depth": "observation.depth.front",
        "depth_unit": "mm",
        "intrinsics": log["intrinsics"].tolist(),
        "pose": {"values": log["camera_to_world"].tolist(), "format": "matrix"},
    }
    rig = {
        "gripper": {"values": "observation.state[0:7]", "format": "xyz_xyzw"},
        "base": {"values": list(BASE_POSE), "format": "xyz_xyzw"},
        "fingers": {"values": "observation.state[7]", "closed": 0, "open": 0.08, "width": 0.08},
        "cameras": [front | (camera or {})],
    }
    return rig | keys


def csv_rig(log, camera=None, **keys):
    own = {
        "fps": 10,
        "gripper": {"values": ", ".join(LABELS[:7]), "format": "xyz_xyzw"},
        "fingers": {"values": "gripper", "closed": 0, "open": 0.08, "width": 0.08},
    }
    return rig_for(log, {"rgb": "rgb/*.png", "depth": "depth/*.png"} | (camera or {}), **own | keys)


def write_rig(path, rig):
    path.write_text(yaml.safe_dump(rig), "utf-8")
    return path


def write_folder(folder, log):
    for kind, images in (("rgb", log["rgb"]), ("depth", log["depth_mm"])):
        (folder / kind).mkdir(parents=True)
        for frame, image in enumerate(images):
            Image.fromarray(image).save(folder / kind / f"{frame}.png", compress_level=0)
    rows = [[*LABELS, "instruction"], *([*row, log["instruction"]] for row in log["state"])]
    (folder / "log.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    return folder


def write_robomimic(path, logs):
    """As robosuite gives them: fingers of opposite signs, and images upside down."""
    with h5py.File(path, "w") as file:
        data = file.create_group("data")
        data.attrs["env_args"] = json.dumps({"env_kwargs": {"control_freq": 10}})
        for number, log in zip((2, 10), logs, strict=False):
            demo, state = data.create_group(f"demo_{number}"), log["state"]
            demo.attrs["ep_meta"] = json.dumps({"lang": str(log["instruction"])})
            demo["actions"] = np.zeros((len(state), 7))
            demo["obs/robot0_eef_pos"], demo["obs/robot0_eef_quat"] = state[:, :3], state[:, 3:7]
            demo["obs/robot0_gripper_qpos"] = state[:, 7:] * [0.5, -0.5]
            demo["obs/agentview_image"] = log["rgb"][:, ::-1]
            demo["obs/agentview_depth"] = log["depth_mm"][:, ::-1, :, None] / np.float32(1000)
    return path
