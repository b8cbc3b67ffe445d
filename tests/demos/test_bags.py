import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
import yaml
from rosbags.typesys import get_types_from_msg

from maniegs.data.dataset import read_dataset
from tests.support.bags import OPTICAL, bag_of
from tests.support.foreign_layouts import assert_imported


def tf(*frames):
    return {"values": list(frames), "format": "tf"}


def rig_with(**camera):
    front = {"name": "front", "rgb": "/camera/color/image_raw", "depth": "/camera/depth/image_raw"}
    front |= {
        "depth_unit": "mm",
        "intrinsics": "/camera/depth/camera_info",
        "pose": tf("world", OPTICAL),
    }
    return {
        "gripper": tf("world", "tool0"),
        "base": tf("world", "base_link"),
        "joints": {"values": "/joint_states/pan, /joint_states/elbow"},
        "fingers": {
            "values": "/joint_states/finger_joint",
            "closed": 0,
            "open": 0.08,
            "width": 0.08,
        },
        "cameras": [front | camera],
    }


@pytest.mark.parametrize(
    ("kind", "encodings", "unit"),
    [
        ("bag", ("bgr8", "16UC1"), "mm"),
        ("sqlite3", ("rgb8", "32FC1"), "m"),
        ("mcap", ("rgb8; png compressed bgr8", "16UC1; compressedDepth png"), "mm"),
    ],
)
def test_a_bag_comes_back_by_the_times_in_its_headers(run_import, logs, kind, encodings, unit):
    source = bag_of(logs[0], kind, encodings).write(Path("bags"))
    assert_imported(run_import(source, rig_with(depth_unit=unit)), logs[:1])
    joints = read_dataset(Path("data"))[0].joint_positions
    np.testing.assert_allclose(joints, [[frame / 10, 1] for frame in range(39)], atol=1e-6)


def test_the_draft_takes_the_cameras_from_the_bag(cli, run_import, logs):
    depth_frame = "camera_depth_optical_frame"
    (source,) = bag_of(logs[0], "mcap", depth_frame=depth_frame).write(Path("bags")).rglob("*.mcap")
    outcome = run_import(source, rig_with())
    assert (outcome.code, "so they are not aligned" in outcome.err) == (2, True)

    assert cli("import", source).code == 0
    draft = yaml.safe_load(Path("rig.yaml").read_text("utf-8").replace('"???"', "world"))
    (camera,) = draft["cameras"]
    assert camera["colour"] == {
        "intrinsics": "/camera/color/camera_info",
        "pose": tf(depth_frame, OPTICAL),
    }
    rig = rig_with(**camera | {"name": "front"}) | {"gripper": draft["gripper"]}
    assert rig["gripper"]["values"].startswith("/tcp_pose/pose/position")
    assert run_import(source, rig).code == 0
    view = read_dataset(Path("data"))[0].views["front"][0]()
    np.testing.assert_array_equal(view["rgb"], logs[0]["rgb"][0])
    np.testing.assert_allclose(view["camera_to_world"], logs[0]["camera_to_world"], atol=1e-6)


def test_a_fault_in_a_bag_or_its_rig_is_named(run_import, logs):
    bag = bag_of(logs[0], "bag")
    first = min(logged for logged, *_ in bag.messages)
    bag.messages = [m for m in bag.messages if m[1] != "/tf" or not 5e8 < m[0] - first < 15e8]
    source = bag.write(Path("bags")) / "take.bag"
    assert "the transform of tool0 has a gap of 1 s" in run_import(source, rig_with()).err
    assert "Did you mean 'tool0'" in run_import(source, rig_with(pose=tf("world", "tool"))).err
    source.write_bytes(source.read_bytes()[:50_000])
    outcome = run_import(source, rig_with())
    assert (outcome.code, "take.bag: cannot read the bag" in outcome.err) == (2, True)


def test_a_humble_bag_may_hold_messages_that_it_does_not_define(run_import, logs):
    bag = bag_of(logs[0], "sqlite3")
    bag.store.register(get_types_from_msg("float64 heat", "maker_msgs/msg/State"))
    bag.add("/state", 0, "maker_msgs/State", 40.0)
    (source,) = bag.write(Path("bags")).rglob("*.db3")
    with closing(sqlite3.connect(source, isolation_level=None)) as tables:
        tables.executescript("DROP TABLE message_definitions; UPDATE schema SET schema_version = 3")
    assert_imported(run_import(source, rig_with()), logs[:1])
