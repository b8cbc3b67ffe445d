"""Recordings of real robots that were stored for PerAct and its successors."""

import numpy as np
import pytest
from PIL import Image

from maniegs import InputError
from maniegs.data.dataset import read_dataset
from maniegs.data.rlbench.pickles import read_pickle
from maniegs.geometry.depth import unproject
from maniegs.geometry.poses import transform_points
from tests.support import rlbench_folders as made


@pytest.fixture
def folder(tmp_path):
    return made.write_rlbench_episode(tmp_path / "pick/all_variations/episodes/episode0")


def changed(folder, change, seed=0):
    """The episode after `change(frame's number, its attributes)`."""
    demo = made.Demo()
    demo._observations, demo.random_seed = [], seed
    for number, stored in enumerate(read_pickle(folder / "low_dim_obs.pkl")._observations):
        demo._observations.append(made.Observation())
        vars(demo._observations[-1]).update(vars(stored), misc=dict(stored.misc))
        change(number, vars(demo._observations[-1]))
    made.write_pickle(folder / "low_dim_obs.pkl", demo)
    return read_dataset(folder)[0]


def block_of(episode):
    view = episode.views["front"][0]()
    point = unproject(view["depth"], view["intrinsics"])[made.BLOCK_PIXEL]
    return transform_points(view["camera_to_world"], point)


@pytest.mark.parametrize("seed", [0, 42, None])
def test_a_placeholder_seed_is_no_random_state(folder, seed):
    episode = changed(folder, lambda *_: None, seed)
    assert (episode.random_state, episode.keyframes) == (None, made.KEYFRAMES)


def test_a_principal_point_off_the_middle_is_used(folder):
    def shift(_, frame):
        frame["misc"]["front_camera_intrinsics"] = made._INTRINSICS + 3 * np.outer(
            [1, 1, 0], [0, 0, 1]
        )

    moved = np.array([-3, 3, 0]) * 0.9 / 40
    np.testing.assert_allclose(
        block_of(changed(folder, shift)), made.BLOCK_POSITION + moved, atol=1e-5
    )


def test_a_slight_resizing_is_still_refused(folder):
    for path in folder.glob("front_*/0.png"):
        Image.open(path).resize((30, 30)).save(path)
    with pytest.raises(InputError, match="is 30x30, but was recorded at 32x32"):
        block_of(read_dataset(folder)[0])


def test_a_camera_with_opencvs_axes_sees_the_same_block(folder):
    def flip(_, frame):
        frame["misc"]["front_camera_intrinsics"] = made._INTRINSICS * [-1, -1, 1]
        frame["misc"]["front_camera_extrinsics"] = made._EXTRINSICS * [-1, -1, 1, 1]

    np.testing.assert_allclose(block_of(changed(folder, flip)), made.BLOCK_POSITION, atol=1e-5)


def test_a_hole_in_the_depth_is_no_reading_and_16_bits_are_refused(folder):
    Image.new("RGB", (32, 32)).save(folder / "front_depth/0.png")
    Image.new("I;16", (32, 32), 900).save(folder / "front_depth/7.png")
    views = read_dataset(folder)[0].views["front"]
    assert not views[0]()["depth"].any()
    with pytest.raises(InputError, match=r"7\.png: .*16 bits"):
        views[7]()


def test_with_no_joints_and_a_jittering_gripper_the_keyframes_come_from_the_path(folder):
    def strip(number, frame):
        frame.update(joint_positions=None, joint_velocities=None, ignore_collisions=None)
        frame["gripper_open"] += 0.005 * (-1) ** number

    episode = changed(folder, strip)
    assert (episode.keyframes, episode.joint_positions) == ([12, 19], None)
    assert episode.gripper_open.tolist() == [1] * 12 + [0] * 8


def test_a_world_that_is_not_rlbenchs_gets_its_base_from_a_file(folder, tmp_path):
    def lower(_, frame):
        frame["gripper_pose"][2] = 0.2

    episode = changed(folder, lower)
    assert episode.base_pose.tolist() == [0, 0, 0, 0, 0, 0, 1]
    assert "base_pose.txt" in episode.warnings[0]
    (tmp_path / "base_pose.txt").write_text("0.1, 0, 0.02, 0, 0, 1, 0\n")
    (episode,) = read_dataset(folder)
    assert (episode.base_pose.tolist(), episode.warnings) == ([0.1, 0, 0.02, 0, 0, 1, 0], ())
