"""Joints in any order, scale, sign and offset, and their check against the arm in the depth."""

import json
from pathlib import Path

import numpy as np
import pytest
import yaml
from PIL import Image

from examples import six_joints
from maniegs import InputError
from maniegs.data.dataset import read_dataset
from maniegs.data.foreign.recording import Recording
from maniegs.data.foreign.series import Series
from maniegs.demos.importing.columns import Columns
from maniegs.demos.importing.joints import joint_positions
from maniegs.demos.importing.rig import JointSource
from tests.support.foreign_layouts import write_rig

WAY = np.radians(
    [[-15, 0, 95, -5, -90, 0], [20, 25, 70, 10, -70, 20], [-30, 20, 100, -30, -100, 40]]
)
JOINTS = np.vstack([np.linspace(*WAY[:2], 15), np.linspace(*WAY[1:], 15)])


@pytest.fixture(scope="module")
def take(tmp_path_factory):
    """The logger's q1 is the last joint. It counts tenths of a degree, backwards, from 180."""
    folder, cell = tmp_path_factory.mktemp("take"), six_joints.Cell(np.random.default_rng(0))
    for frame, joints in enumerate(JOINTS):
        cell.set_joints(joints)
        rgb, depth = cell.photograph()
        Image.fromarray(rgb).save(folder / f"rgb_{frame}.png")
        Image.fromarray(np.uint16(np.round(1000 * depth))).save(folder / f"depth_{frame}.png")
    readings = 1800 - 10 * np.degrees(JOINTS[:, ::-1])
    np.savetxt(folder / "log.csv", readings, delimiter=",", header="q1,q2,q3,q4,q5,q6")
    return folder


@pytest.fixture
def imported(cli, take):
    def run(camera_shift=0, command=None, **keys):
        rig = yaml.safe_load(six_joints.RIG.read_text("utf-8"))
        rig |= {"urdf": f"{six_joints.URDF}#hand", "instruction": "wave", "command": command}
        rig["joints"] |= {"values": "q6, q5, q4, q3, q2, q1", "scale": -0.1, "offset": 180} | keys
        rig["cameras"][0]["pose"]["values"][1] += camera_shift
        return cli("import", take, "--rig", write_rig(Path("rig.yaml"), rig), "--out", "data")

    return run


@pytest.mark.parametrize("camera_shift", [0, 0.015])
def test_the_rig_undoes_them_and_a_rough_calibration_is_no_fault(imported, camera_shift):
    outcome = imported(camera_shift)
    assert (outcome.code, "warning" in outcome.err) == (0, False), outcome.err
    np.testing.assert_allclose(read_dataset(Path("data"))[0].joint_positions, JOINTS, atol=1e-9)


def test_commanded_joints_are_read_as_the_measured_ones_are(imported):
    assert imported(command={"joints": "q6, q5, q4, q3, q2, q1"}).code == 0
    (demo,) = read_dataset(Path("data"))
    np.testing.assert_allclose(demo.commanded[1:, :7], demo.gripper_pose[:-1], atol=1e-9)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"offset": [180, 180, 174, 180, 180, 180]}, "first that of forearm"),
        (
            {
                "scale": [-0.1, -0.1, -0.1, -0.07, -0.1, -0.1],
                "offset": [180, 180, 180, 126, 180, 180],
            },
            "that of wrist_1",
        ),
        ({"scale": [-0.1] * 5 + [0.1], "offset": [180] * 5 + [-180]}, "that of wrist_3"),
        ({"values": "q6, q4, q5, q3, q2, q1"}, "sees empty space where the joints put"),
        ({"scale": None, "offset": 0}, "too large for radians or degrees"),
    ],
)
def test_joints_that_the_depth_contradicts_are_refused(imported, keys, message):
    outcome = imported(**keys)
    assert (outcome.code, message in outcome.err) == (2, True), outcome.err


def test_lerobots_shares_of_a_range_are_noticed_and_become_angles(tmp_path):
    motors = {"elbow_flex": (900, 3100, 1), "shoulder_pan": (750, 3400, 0)}
    low, high, backwards = np.transpose(list(motors.values()))[:, ::-1]
    ticks = np.arange(1000, 2000, 37)[:, None] + [0, 500]
    degrees = (ticks - (low + high) / 2) * 360 / 4095
    shares = ((ticks - low) / (high - low) * 200 - 100) * (1 - 2 * backwards)
    stored = {
        name: {"id": 3 - place, "drive_mode": mode, "range_min": first, "range_max": last}
        for place, (name, (first, last, mode)) in enumerate(motors.items())
    }
    (tmp_path / "arm.json").write_text(json.dumps(stored))

    def positions(readings, **keys):
        labels = ["shoulder_pan.pos", "elbow_flex.pos"]
        state = Series(np.float32(readings), np.arange(len(ticks)), labels)
        columns = Columns(Recording("log", {"state": state}, {}))
        return joint_positions(columns, JointSource("state", "deg", **keys), None, tmp_path).values

    for found in (positions(degrees), positions(shares, calibration="arm.json")):
        np.testing.assert_allclose(found, np.radians(degrees), atol=1e-6)
    with pytest.raises(InputError, match=r"shoulder_pan\.pos goes in steps of 1/2650"):
        positions(shares)
