"""Each convention that a rig can state, against values that were worked out by hand."""

import numpy as np
import pytest

from maniegs import InputError
from maniegs.data.foreign.recording import Images, Recording
from maniegs.data.foreign.series import Series
from maniegs.demos.importing.columns import Columns
from maniegs.demos.importing.episodes import Importer
from maniegs.demos.importing.rig import PoseSource
from tests.support.foreign_layouts import write_rig

# A quarter turn about x, and then one about the world's z.
POSE = np.array([[0, 0, 1, 0.1], [1, 0, 0, 0.2], [0, 1, 0, 0.3], [0, 0, 0, 1]])
XYZ = [0.1, 0.2, 0.3]
HERE = {"values": [0] * 6, "format": "xyz_rpy"}
TIMES = np.arange(2.0)
RECORDING = Recording(
    source="log",
    numbers={"state": Series(np.array([[*XYZ, 0.5, 0.5, 0.5, 0.5, 255]] * 2), TIMES)},
    images={
        "colour": Images(
            lambda _: np.tile(np.uint8([[[1]], [[2]], [[3]]]), (1, 5, 6)), TIMES, False
        ),
        "depth": Images(lambda _: np.tile(np.uint16([0, 4000, 65535]), (5, 2)), TIMES, True),
    },
    instruction="wave",
    fps=10,
)


@pytest.mark.parametrize(
    ("values", "format_", "options", "expected"),
    [
        ([*XYZ, 0, 0, 1, 0], "xyz_xyzw", {}, np.diag([-1, -1, 1])),
        ([*XYZ, 0, 0, 1, 0], "xyz_wxyz", {}, np.diag([-1, 1, -1])),
        ([*XYZ, *[2 * np.pi / 3**1.5] * 3], "xyz_rotation_vector", {}, POSE),
        ([100, 200, 300, 90, 0, 90], "xyz_rpy", {"length_unit": "mm", "angle_unit": "deg"}, POSE),
        ([*XYZ, 90, 90, 0], "xyz_intrinsic_xyz", {"angle_unit": "deg"}, POSE),
        ([*XYZ, 90, 0, 90], "xyz_intrinsic_zyx", {"angle_unit": "deg"}, POSE),
        (POSE.T.tolist(), "matrix_by_columns", {}, POSE),
        (np.linalg.inv(POSE).tolist(), "matrix", {"inverted": True}, POSE),
        ("0.1, state[1], state[2:7]", "xyz_xyzw", {}, POSE),
    ],
)
def test_each_format_gives_its_pose(values, format_, options, expected):
    pose, _ = (
        Columns(RECORDING).poses("pose", PoseSource(values, format_, **options)).poses_at(TIMES)
    )
    np.testing.assert_allclose(pose[:3], np.column_stack([expected[:3, :3], XYZ]), atol=1e-9)


@pytest.fixture
def observe(tmp_path):
    def through(camera=None, **keys):
        images = {"rgb": "colour", "depth": "depth", "depth_unit": "0.25mm"}
        own = {"name": "Wrist", "intrinsics": [7, 8, 2.5, 2], "pose": HERE} | images
        rig = {
            "gripper": {"values": "state[0:7]", "format": "xyz_xyzw"},
            "fingers": {"values": "state[7]", "closed": 850, "open": 0, "width": 0.1},
            "cameras": [own | (camera or {})],
        }
        path = write_rig(tmp_path / "rig.yaml", rig | keys)
        return Importer.of(path).episode(RECORDING).observation(0, ["Wrist"])

    return through


def test_a_tool_moves_the_fingertips_but_not_a_wrist_camera(observe):
    seen = observe({"mounted_on": "gripper"}, tool=HERE | {"values": [0, 0, 0.15, 0, 0, 0]})
    np.testing.assert_allclose(seen["gripper_pose"], [0.25, 0.2, 0.3, *[0.5] * 4])
    np.testing.assert_allclose(seen["cameras"]["Wrist"]["camera_to_world"], POSE, atol=1e-9)
    np.testing.assert_allclose(seen["finger_positions"], 0.035)


@pytest.mark.parametrize(
    ("axes", "forward", "down"),
    [("opengl", [0, 0, -1], [0, -1, 0]), ("ros_body", [1, 0, 0], [0, 0, -1])],
)
def test_a_camera_is_turned_to_opencvs_conventions(observe, axes, forward, down):
    view = observe({"axes": axes, "bgr": True})["cameras"]["Wrist"]
    assert view["camera_to_world"][:3, 1:3].T.tolist() == [down, forward]
    assert view["intrinsics"].tolist() == [[7, 0, 2.5], [0, 8, 2], [0, 0, 1]]
    assert (view["rgb"][0, 0].tolist(), view["depth"][0, :3].tolist()) == ([3, 2, 1], [0, 1, 0])


@pytest.mark.parametrize("unit", ["0.2mm", "0.2 MM", 0.0002, "0.02cm"])
def test_depth_may_have_any_unit(observe, unit):
    assert observe({"depth_unit": unit})["cameras"]["Wrist"]["depth"][0, 1] == pytest.approx(0.8)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"gripper": HERE | {"values": "stat[0:6]"}}, "Did you mean 'state'"),
        ({"gripper": HERE | {"values": "state[4:10]"}}, "past the column's 8 values"),
        ({"gripper": HERE | {"values": "state"}}, "has 8 values, but needs 6"),
        ({"gripper": HERE | {"values": "state[2:8]"}}, "set angle_unit: deg"),
        ({"gripper": {"values": "state[1:8]", "format": "xyz_xyzw"}}, "unit quaternion"),
        ({"gripper": {"values": POSE.T.tolist(), "format": "matrix"}}, "matrix_by_columns"),
        ({"gripper": HERE | {"format": "quaternion"}}, "rig.yaml: .*Known: matrix"),
        ({"gripper": HERE | {"unit": "mm"}}, "rig.yaml: .*'gripper.unit'"),
        ({"gripper": None}, "give gripper, or a urdf"),
        ({"fingers": {"values": "state[7]", "closed": 0, "open": 1, "width": 0.08}}, "beyond"),
        ({"fingers": {"values": 1, "closed": 0, "open": 1, "width": 80}}, "in metres"),
        ({"camera": {"depth": "colour"}}, "no measured depth"),
        ({"camera": {"depth_unit": "inch"}}, "depth_unit must be m, cm, mm or a length"),
        ({"camera": {"depth_unit": "m"}}, "has a median of 4e.03 m with depth_unit: m"),
        ({"camera": {"intrinsics": [-7, 8, 2, 2]}}, "both must be positive"),
        ({"camera": {"depth_buffer": [5, 1]}}, "near above 0 and below far"),
        ({"gripper": HERE | {"values": [0, 0, 0, 2048, 0, 0]}}, "too large for radians or degrees"),
        ({"gripper": HERE | {"values": [400, 0, 0, 0, 0, 0]}}, "check each length_unit"),
        ({"fps": -10}, "fps must be from"),
        ({"fps": 0}, "fps must be from"),
    ],
)
def test_a_rig_that_does_not_fit_the_recording_is_explained(observe, keys, message):
    with pytest.raises(InputError, match=message):
        observe(**keys)
