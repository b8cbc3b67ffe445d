"""Writes frames.npz: two simulated teleoperations of the tabletop, as a real robot would log them.

python -m tests.demos.lerobot.record
"""

from pathlib import Path

import numpy as np

from benchmarks.teleoperation.person import Person, demonstrate

SCENES = [("push_buttons", 11), ("open_drawer", 0)]


def columns(task, seed):
    demo = demonstrate(task, seed, Person(fps=10, pace=2), cameras=["front"])
    assert demo.success
    views = [seen["cameras"]["front"] for seen in demo.stream]
    fingers = np.array([seen["finger_positions"] for seen in demo.stream])
    poses = np.array([seen["gripper_pose"] for seen in demo.stream])
    depth = np.array([view["depth"][::2, ::2] for view in views])
    return {
        "state": np.column_stack([poses, fingers.sum(1)]).astype(np.float32),
        "rgb": np.array([view["rgb"][::2, ::2] for view in views]),
        "depth_mm": np.round(1000 * np.where(depth < 2.5, depth, 0)).astype(np.uint16),
        "intrinsics": views[0]["intrinsics"] * [[0.5], [0.5], [1]],
        "camera_to_world": views[0]["camera_to_world"],
        "instruction": demo.stream[0]["instruction"],
        "expert": demo.expert,
    }


if __name__ == "__main__":
    episodes = {
        f"{number}/{name}": values
        for number, scene in enumerate(SCENES)
        for name, values in columns(*scene).items()
    }
    np.savez_compressed(Path(__file__).with_name("frames.npz"), **episodes)
