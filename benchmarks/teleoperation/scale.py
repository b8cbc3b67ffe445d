"""How the time and the memory of `maniegs import` grow with its input.

python -m benchmarks.teleoperation.scale [MINUTES]...
"""

import resource
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import yaml
from PIL import Image

from maniegs.base.console import silenced
from maniegs.base.tables import format_table
from maniegs.demos.importing.converting import import_dataset

FPS, SECONDS_A_MOVE = 30, 6


def measure(episodes, seconds, height, width):
    """One table, in which the hand goes to and fro, and whose rows all name the same images."""
    times = np.arange(seconds * FPS) / FPS
    way = 0.1 * np.cos(np.pi * times / SECONDS_A_MOVE)
    camera = {"name": "front", "rgb": "rgb", "depth": "depth", "depth_unit": "mm"}
    camera["intrinsics"] = [width, width, (width - 1) / 2, (height - 1) / 2]
    camera["pose"] = {"values": [0, 0, 1, 1, 0, 0, 0], "format": "xyz_xyzw"}
    rig = {
        "instruction": "wipe",
        "gripper": {"values": "x, 0.5, 0.1, 1, 0, 0, 0", "format": "xyz_xyzw"},
        "fingers": {"values": 1, "closed": 0, "open": 1, "width": 0.08},
        "cameras": [camera],
    }
    with TemporaryDirectory() as name:
        (take := Path(name, "take")).mkdir()
        for number in range(2):
            Image.new("RGB", (width, height), "gray").save(take / f"rgb{number}.png")
            Image.new("I;16", (width, height), 1000).save(take / f"depth{number}.png")
        rows = (f"{t},{x},rgb0.png,depth0.png" for t, x in zip(times, way, strict=True))
        lines = (f"{episode},{row}\n" for row in rows for episode in range(episodes))
        (take / "log.csv").write_text("episode,time,x,rgb,depth\n" + "".join(lines))
        (path := Path(name, "rig.yaml")).write_text(yaml.safe_dump(rig))
        began = time.process_time()
        with silenced(True):
            keyframes = sum(len(e.keyframes) for e in import_dataset(take, path, Path(name, "out")))
    spent, peak = time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return [episodes, seconds, f"{width}x{height}", keyframes, f"{spent:.1f}", peak // 1024]


if __name__ == "__main__":
    rows = [measure(episodes, 10, 48, 64) for episodes in (2, 20, 200)]
    rows += [measure(1, 60 * int(minutes), 720, 1280) for minutes in sys.argv[1:] or (3, 30)]
    header = ["episodes", "seconds each", "image", "keyframes", "CPU seconds", "peak MB so far"]
    print(format_table(header, rows, left=0))
