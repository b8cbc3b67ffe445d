"""A draft is right, or says ???."""

import numpy as np
import pytest
import yaml

from maniegs.data.foreign.recording import Images, Recording
from maniegs.data.foreign.series import Series
from maniegs.demos.importing.draft import draft_rig

SO_101 = [
    f"{name}.pos"
    for name in (
        "shoulder_pan",
        "shoulder_lift",
        "elbow_flex",
        "wrist_flex",
        "wrist_roll",
        "gripper",
    )
]
ROBOSUITE = {"eef_pos": 3, "eef_quat": 4, "eef_quat_site": 4, "gripper_qpos": 6, "gripper_qvel": 6}
ROBOSUITE |= {f"joint_{kind}": 6 for kind in ("pos", "pos_cos", "pos_sin", "vel", "acc")}
UR = [
    f"{name}_{n}"
    for name in ("target_q", "actual_q", "actual_qd", "actual_TCP_pose", "actual_TCP_speed")
    for n in range(6)
]


def drafted(columns, images=("rgb", "depth")):
    """`columns` are names of single numbers, or give each name its count or its labels."""
    numbers, times = {}, np.arange(2.0)
    for name, kind in (columns if isinstance(columns, dict) else dict.fromkeys(columns, 1)).items():
        count, labels = (kind, ()) if isinstance(kind, int) else (len(kind), kind)
        numbers[name] = Series(np.zeros((2, count)), times, labels)
    shots = {name: Images(None, times, "depth" in name) for name in images}
    return yaml.safe_load(draft_rig(Recording("log", numbers, shots))[0])


@pytest.mark.parametrize(
    ("columns", "gripper", "format_", "joints", "fingers"),
    [
        (
            {f"robot0_{name}": count for name, count in ROBOSUITE.items()},
            "robot0_eef_pos, robot0_eef_quat",
            "xyz_xyzw",
            "robot0_joint_pos",
            "???",
        ),
        ({"robot0_gripper_qpos": 6}, "???", "???", None, "???"),
        ({"action": SO_101, "state": SO_101}, None, None, "state[0:5]", "state[5]"),
        (
            {"state": [f"{side}_{name}" for side in ("left", "right") for name in SO_101]},
            "???",
            "???",
            None,
            "???",
        ),
        (
            ["x", "y", "z", "rx", "ry", "rz", "rw", "Gripper"],
            "x, y, z, rx, ry, rz, rw",
            "xyz_xyzw",
            None,
            "Gripper",
        ),
        (
            ["x", "y", "z", "qw", "qx", "qy", "qz"],
            "x, y, z, qx, qy, qz, qw",
            "xyz_xyzw",
            None,
            "???",
        ),
        (["x", "y", "z", "rx", "ry", "rz"], "x, y, z, rx, ry, rz", "???", None, "???"),
        (["x", "y", "z", "q0", "q1", "q2", "q3"], "???", "???", None, "???"),
        (["cube_x", "cube_y", "cube_z", "roll", "pitch", "yaw"], "???", "???", None, "???"),
        (UR, ", ".join(UR[18:24]), "???", ", ".join(UR[6:12]), "???"),
        (
            {"ee_pos": 3, "ee_ori": 3, "ee_states": 6, "joint_states": 7, "gripper_states": 2},
            "ee_pos, ee_ori",
            "???",
            "joint_states",
            "gripper_states",
        ),
    ],
)
def test_columns_are_picked_only_if_their_names_are_plain(
    columns, gripper, format_, joints, fingers
):
    draft = drafted(columns)
    found = [draft.get(key, {}).get("values") for key in ("gripper", "joints", "fingers")]
    assert (found, draft.get("gripper", {}).get("format")) == ([gripper, joints, fingers], format_)


def test_one_cameras_colour_is_not_paired_with_anothers_depth():
    assert drafted([], ["wrist_rgb", "front_depth"])["cameras"][0]["rgb"] == "???"
    assert drafted([], ["rgb", "front_depth"])["cameras"][0]["rgb"] == "rgb"
