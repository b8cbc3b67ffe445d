"""Has LeRobot's own library write frames.npz as a packed dataset, in an environment of its own.

python write.py v2.1          with lerobot 0.3.3: colour as video, depth as an array
python write.py v3.0          with lerobot 0.7.1: both as video
python write.py v3.0-images   with lerobot 0.7.1: both as images in the table; one episode
"""

import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from lerobot.datasets.lerobot_dataset import LeRobotDataset

kind, here = sys.argv[1], Path(__file__).parent
frames, old, videos = np.load(here / "frames.npz"), kind == "v2.1", "images" not in kind
height, width = frames["0/depth_mm"].shape[1:]
picture = {"dtype": "video" if videos else "image", "names": ["height", "width", "channels"]}
depth = picture | {"shape": (height, width, 1), "info": {"is_depth_map": True}}
labels = [*(f"ee.{axis}" for axis in ("x", "y", "z", "qx", "qy", "qz", "qw")), "gripper.pos"]
features = {
    "observation.state": {"dtype": "float32", "shape": (8,), "names": labels},
    "observation.images.front": picture | {"shape": (height, width, 3)},
    "observation.depth.front": depth,
    "observation.intrinsic.front": {"dtype": "float32", "shape": (3, 3), "names": None},
}
if old:
    features["observation.depth.front"] = {"dtype": "uint16", "shape": (height, width)}

root = Path(tempfile.mkdtemp()) / kind
dataset = LeRobotDataset.create("local/tabletop", 10, features, root, use_videos=videos)
for number in range(2 if videos else 1):
    own = {name.split("/")[1]: frames[name] for name in frames if name.startswith(f"{number}/")}
    for state, rgb, depth_mm in zip(own["state"], own["rgb"], own["depth_mm"], strict=True):
        frame = {
            "observation.state": state,
            "observation.images.front": rgb,
            "observation.depth.front": depth_mm if old else depth_mm[..., None],
            "observation.intrinsic.front": own["intrinsics"].astype(np.float32),
        }
        task = {"task": str(own["instruction"])}
        dataset.add_frame(frame, **task) if old else dataset.add_frame(frame | task)
    dataset.save_episode()
if not old:
    dataset.finalize()
for statistics in root.glob("meta/*stats.json*"):  # large, and never read
    statistics.unlink()
shutil.make_archive(here / kind, "xztar", root.parent, kind)
shutil.rmtree(root.parent)
