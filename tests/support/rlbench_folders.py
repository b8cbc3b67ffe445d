"""Writes small episodes in RLBench's layout and conventions, without RLBench."""

import pickle
import sys
from types import ModuleType
from unittest.mock import patch

import numpy as np
from PIL import Image

FRAMES, KEYFRAMES, SIDE, TABLE_HEIGHT = 20, [7, 12, 19], 32, 0.75
SENTENCES = ["open the top drawer", "pull the top drawer"]

# Looks straight down from 1 m above the table, with +x to the image's left and +y to its top.
_EXTRINSICS = np.array([[-1, 0, 0, 0.25], [0, 1, 0, 0], [0, 0, -1, 1.75], [0, 0, 0, 1.0]])
_INTRINSICS = np.array([[-40, 0, SIDE / 2], [0, -40, SIDE / 2], [0, 0, 1.0]])
_NEAR, _FAR = 0.01, 4.5
# The one raised pixel is 8 right of the centre and 4 above it, 0.9 m from the camera.
BLOCK_PIXEL, BLOCK_POSITION = (12, 24), (0.25 + 8 * 0.9 / 40, 4 * 0.9 / 40, 0.85)

Demo = type("Demo", (), {"__module__": "rlbench.demo"})
Observation = type("Observation", (), {"__module__": "rlbench.backend.observation"})


def write_rlbench_episode(
    folder, cameras=("front",), frames=(0, *KEYFRAMES), protocol=4, zoom=1, upstream=False
):
    """The arm pauses at frame 7 and closes its gripper at frame 12."""
    demo = Demo()
    demo._observations = [_observation(frame, cameras, zoom) for frame in range(FRAMES)]
    if upstream:
        demo.num_reset_attempts = 1
        for observation in demo._observations:
            del observation.ignore_collisions
    write_pickle(folder / "low_dim_obs.pkl", demo, protocol)
    if "all_variations" in folder.parts:
        write_pickle(folder / "variation_descriptions.pkl", SENTENCES)
        write_pickle(folder / "variation_number.pkl", 2)
    else:
        write_pickle(folder.parent.parent / "variation_descriptions.pkl", SENTENCES)
    for camera in cameras:
        for frame in frames:
            rgb, depth = (folder / f"{camera}_{kind}" / f"{frame}.png" for kind in ("rgb", "depth"))
            _write_images(rgb, depth, _FAR, zoom)
    return folder


def write_nerf_view(episode, time, number):
    folder = episode / "nerf_data" / str(time)
    _write_images(folder / "images" / f"{number}.png", folder / "depths" / f"{number}.png", 10.0)
    blocks = (
        "".join(" ".join(map(str, row)) + " \n" for row in m) for m in (_EXTRINSICS, _INTRINSICS)
    )
    (folder / "poses").mkdir(exist_ok=True)
    (folder / "poses" / f"{number}.txt").write_text("\n".join(blocks))


def write_pickle(path, content, protocol=4):
    names = ("rlbench", "rlbench.demo", "rlbench.backend", "rlbench.backend.observation")
    modules = {name: ModuleType(name) for name in names}
    for record in (Demo, Observation):
        setattr(modules[record.__module__], record.__name__, record)
    path.parent.mkdir(parents=True, exist_ok=True)
    with patch.dict(sys.modules, modules):
        path.write_bytes(pickle.dumps(content, protocol))


def _observation(frame, cameras, zoom):
    intrinsics = _INTRINSICS * [[zoom], [zoom], [1]]
    camera = {"extrinsics": _EXTRINSICS, "intrinsics": intrinsics, "near": _NEAR, "far": _FAR}
    observation = Observation()
    vars(observation).update(
        joint_velocities=np.full(7, 0.0 if frame in (0, 1, 7, 8) else 0.5),
        joint_positions=np.array([0, 0.175, 0, -0.873, 0, 1.222, 0.785]),
        gripper_pose=np.array([0.3, 0.01 * max(frame - 1, 0), 1.2, 0, 1, 0, 0]),
        gripper_open=float(frame < 12),
        gripper_joint_positions=np.full(2, 0.04),
        ignore_collisions=np.array(int(frame == 0 or 7 <= frame < 12)),
        misc={f"{name}_camera_{key}": value for name in cameras for key, value in camera.items()},
    )
    return observation


def _write_images(rgb_path, depth_path, far, zoom=1):
    rgb, metres = np.full((SIDE, SIDE, 3), 120, np.uint8), np.ones((SIDE, SIDE))
    rgb[BLOCK_PIXEL], metres[BLOCK_PIXEL] = (255, 0, 0), 0.9
    code = np.round((metres - _NEAR) / (far - _NEAR) * (2**24 - 1)).astype(int)
    depth = np.stack([code >> 16, code >> 8 & 255, code & 255], -1).astype(np.uint8)
    for path, pixels in ((rgb_path, rgb), (depth_path, depth)):
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels.repeat(zoom, 0).repeat(zoom, 1)).save(path)
