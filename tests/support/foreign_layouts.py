"""Writes recordings in other programs' layouts, and rigs for them; and checks what comes back."""

import json
from pathlib import Path

import h5py
import numpy as np
import yaml
from PIL import Image
from scipy.spatial.transform import Rotation

from benchmarks.teleoperation.measures import matches
from maniegs.data.dataset import read_dataset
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
    """As its dataset_states_to_obs.py does, with robosuite 1.5: upright images, depth in metres."""
    with h5py.File(path, "w") as file:
        data = file.create_group("data")
        data.attrs["env_args"] = json.dumps({"env_kwargs": {"control_freq": 10}})
        for number, log in zip((2, 10), logs, strict=False):
            demo, state = data.create_group(f"demo_{number}"), log["state"]
            from_corner = log["intrinsics"] + np.array([[0, 0, 0.5], [0, 0, 0.5], [0, 0, 0]])
            info = {
                "intrinsics": from_corner.tolist(),
                "extrinsics": log["camera_to_world"].tolist(),
            }
            demo.attrs["camera_info"] = json.dumps({"agentview": info, "robot0_eye_in_hand": info})
            demo.attrs["ep_meta"] = json.dumps({"lang": str(log["instruction"])})
            demo["actions"] = np.zeros((len(state), 7))
            demo["obs/robot0_eef_pos"], demo["obs/robot0_eef_quat"] = state[:, :3], state[:, 3:7]
            demo["obs/robot0_eef_quat_site"] = state[:, [4, 3, 6, 5]]
            demo["obs/robot0_gripper_qpos"] = state[:, 7:] * [0.5, -0.5]
            demo["obs/robot0_gripper_qvel"] = np.zeros((len(state), 2))
            demo["obs/agentview_image"] = log["rgb"]
            demo["obs/agentview_depth"] = log["depth_mm"][..., None] / np.float32(1000)
    return path


def write_libero(path, log, near, far):
    """As its create_dataset.py does: images upside down, and depth as OpenGL's z-buffer."""
    with h5py.File(path, "w") as file:
        data, state = file.create_group("data"), log["state"]
        data.attrs["env_args"] = json.dumps({"env_kwargs": {"control_freq": 10}})
        data.attrs["problem_info"] = json.dumps({"language_instruction": str(log["instruction"])})
        data.attrs["macros_image_convention"] = "opengl"
        seen = data.create_group("demo_0/obs")
        seen["ee_pos"], seen["ee_ori"] = state[:, :3], Rotation.from_quat(state[:, 3:7]).as_rotvec()
        seen["gripper_states"] = state[:, 7:] * [0.5, -0.5]
        seen["agentview_rgb"] = log["rgb"][:, ::-1]
        metres = np.where(log["depth_mm"], log["depth_mm"] / 1000, far)[:, ::-1, :, None]
        seen["agentview_depth"] = np.float32((1 / near - 1 / metres) / (1 / near - 1 / far))
    return path


def assert_imported(outcome, logs, lossy=False):
    assert (outcome.code, "warning" in outcome.err) == (0, False), outcome.err
    for episode, log in zip(read_dataset(Path("data")), logs, strict=True):
        assert episode.instructions == [log["instruction"]]
        actions = np.array([episode.action(frame)[:8] for frame in episode.keyframes])
        assert matches(actions, log["expert"]) == len(log["expert"])
        np.testing.assert_allclose(episode.gripper_pose[:, :3], log["state"][:, :3], atol=1e-6)
        widths = log["state"][:, 7].clip(0, 0.08)
        np.testing.assert_allclose(episode.finger_positions.sum(1), widths, atol=1e-6)
        for frame in episode.stops:
            view = episode.views["front"][frame]()
            assert np.abs(view["rgb"] - 1.0 * log["rgb"][frame]).mean() <= 4 * lossy
            metres = log["depth_mm"][frame] / 1000
            np.testing.assert_allclose(view["depth"], metres, atol=0.0011 if lossy else 1e-6)
            np.testing.assert_allclose(view["intrinsics"], log["intrinsics"], atol=1e-4)
            np.testing.assert_allclose(view["camera_to_world"], log["camera_to_world"], atol=1e-6)
