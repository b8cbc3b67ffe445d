"""Lenses against OpenCV's, and colour that was taken beside the depth."""

from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import RigidTransform, Rotation

from maniegs.data.dataset import read_dataset
from maniegs.data.lenses import Lens
from maniegs.demos.alignment import colour_offset
from tests.support.foreign_layouts import write_rig

DEPTH, COLOUR = np.array(
    [[[100, 0, 79.5], [0, 100, 59.5], [0, 0, 1]], [[150, 0, 81], [0, 150, 58], [0, 0, 1]]]
)
PINHOLE, BARREL, PINCUSHION = [0.0] * 5, [-0.2, 0.05, 0.002, -0.001, 0], [0.1, 0, 0, 0, -0.2]
CEILING = RigidTransform.from_components([0.5, 0, 0.8], Rotation.from_euler("x", np.pi))
BESIDE = RigidTransform.from_components([0.03, 0, 0], Rotation.from_euler("y", 0.02))
# The tops of boxes, lowest first: the middle, the height and the colour.
TOPS = [
    ([0.35, 0.1], 0.1, [255, 0, 0]),
    ([0.6, -0.1], 0.15, [0, 0, 255]),
    ([0.65, 0.12], 0.2, [0, 160, 0]),
]


def photograph(intrinsics, distortion, pose):
    pixels = np.mgrid[:160, :120].T.reshape(-1, 1, 2).astype(float)
    rays = cv2.undistortPoints(pixels, intrinsics, np.array(distortion)).reshape(-1, 2)
    rays = pose.rotation.apply(np.column_stack([rays, np.ones(len(rays))]))
    rgb, depth = np.full((len(rays), 3), 170, np.uint8), -pose.translation[2] / rays[:, 2]
    for middle, height, paint in TOPS:
        reach = (height - pose.translation[2]) / rays[:, 2]
        hit = (np.abs((pose.translation + reach[:, None] * rays)[:, :2] - middle) < 0.05).all(1)
        rgb[hit], depth[hit] = paint, reach[hit]
    return rgb.reshape(120, 160, 3), depth.reshape(120, 160)


def pose(transform):
    return {"values": transform.as_matrix().tolist(), "format": "matrix"}


@pytest.fixture
def imported(cli):
    def run(rgb, depth, **camera):
        Path("take").mkdir(exist_ok=True)
        for frame in range(3):
            Image.fromarray(rgb).save(f"take/rgb{frame}.png")
            np.save(f"take/depth{frame}.npy", depth)
        Path("take/log.csv").write_text("x,y,z\n0,0,0.3\n0.01,0,0.3\n0.02,0,0.3")
        front = {"name": "front", "rgb": "rgb*.png", "depth": "depth*.npy", "depth_unit": "m"}
        rig = {
            "fps": 10,
            "instruction": "wait",
            "gripper": {"values": "x, y, z, 1, 0, 0, 0", "format": "xyz_xyzw"},
            "fingers": {"values": 1, "closed": 0, "open": 1, "width": 0.08},
            "cameras": [front | {"intrinsics": DEPTH.tolist(), "pose": pose(CEILING)} | camera],
        }
        return cli("import", "take", "--rig", write_rig(Path("rig.yaml"), rig), "--out", "data")

    return run


def assert_as_a_pinhole_sees(outcome, least):
    assert outcome.code == 0, outcome.err
    view, (rgb, depth) = (
        read_dataset(Path("data"))[0].views["front"][0](),
        photograph(DEPTH, PINHOLE, CEILING),
    )
    np.testing.assert_allclose(view["camera_to_world"], CEILING.as_matrix(), atol=1e-9)
    kept = view["depth"] > 0
    assert kept.mean() > least
    assert (np.abs(view["depth"] - depth) < 1e-4)[kept].mean() > 0.99
    for paint in ([170] * 3, *(top[2] for top in TOPS)):
        assert (view["rgb"] == paint).all(-1)[kept & (rgb == paint).all(-1)].mean() > 0.9


@pytest.mark.parametrize(
    ("model", "distortion"),
    [
        ("opencv", BARREL),
        ("opencv", [0.5, -0.1, 0.001, 0.002, 0.01, 0.8, -0.05, 0.02]),
        ("fisheye", [0.1, -0.03, 0.01, 0.002]),
    ],
)
def test_a_lens_projects_as_opencv_does(model, distortion):
    points = np.random.default_rng(0).uniform([-0.5, -0.5, 0.7], [0.5, 0.5, 2], (50, 1, 3))
    theirs = (cv2.fisheye if model == "fisheye" else cv2).projectPoints
    expected, _ = theirs(points, np.zeros(3), np.zeros(3), COLOUR, np.array(distortion))
    np.testing.assert_allclose(Lens(COLOUR, np.array(distortion), model).project(points), expected)


def test_a_point_far_outside_the_field_does_not_fold_back_into_it():
    assert np.isnan(Lens(COLOUR, np.array(PINCUSHION)).project(np.array([[1.35, 0, 1]]))).all()


def test_distorted_images_are_straightened(imported):
    assert_as_a_pinhole_sees(imported(*photograph(DEPTH, BARREL, CEILING), distortion=BARREL), 0.99)


@pytest.mark.parametrize("calibrated", ["depth", "colour"])
def test_colour_from_beside_is_noticed_and_then_aligned(imported, calibrated):
    rgb, depth = (
        photograph(COLOUR, PINCUSHION, CEILING * BESIDE)[0],
        photograph(DEPTH, BARREL, CEILING)[1],
    )
    outcome = imported(rgb, depth, distortion=BARREL)
    assert (outcome.code, "is not aligned to its depth" in outcome.err) == (2, True)
    assert "its colour is 80x60 and its depth 160x120" in imported(rgb[::2, ::2], depth).err

    colour = {"intrinsics": COLOUR.tolist(), "distortion": PINCUSHION, "pose": pose(BESIDE)}
    camera = {"colour": colour}
    if calibrated == "colour":
        colour |= {"pose": pose(CEILING * BESIDE), "mounted_on": "world"}
        camera |= {"pose": pose(BESIDE.inv()), "mounted_on": "colour"}
    assert_as_a_pinhole_sees(imported(rgb, depth, distortion=BARREL, **camera), 0.4)


def test_aligned_recordings_raise_no_alarm(recordings):
    for episode in read_dataset(recordings / "val/close_jar")[:5]:
        assert not colour_offset(episode.views["front"][frame]() for frame in episode.stops[:3])
