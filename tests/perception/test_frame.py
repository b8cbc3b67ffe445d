from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from agents.config import load_config
from maniegs.data.dataset import read_dataset
from maniegs.geometry.sampling import farthest_point_groups
from maniegs.perception.parts import Part
from tests.support.perceiving import label_pixels, prepare_frame

SCENE = load_config("cpu").scene


@pytest.fixture
def hovering(demos):
    """The gripper above the lid, beside two jars."""
    demo = read_dataset(demos / "close_jar")[0]
    return demo.observation(demo.keyframes[0], ["front"])


def test_groups_match_plain_farthest_point_sampling():
    keys = np.random.default_rng(0).normal(size=(200, 6))
    densities = np.random.default_rng(1).uniform(1, 4, 200)
    centres = [5]
    while len(centres) < 12:
        centres.append((densities * cdist(keys, keys[centres]).min(1) ** 2).argmax())
    expected = cdist(keys[centres, :3], keys[:, :3]).argsort(1)[:, :7]
    np.testing.assert_array_equal(farthest_point_groups(keys, densities, 5, 12, 7), expected)


def test_tokens_go_to_the_objects_and_not_to_the_table_or_the_hand(hovering):
    longer_fingers = replace(SCENE, finger_high=[0.015, 0.03, 0.006])  # than a Panda's
    frame = prepare_frame(hovering, longer_fingers)
    heights = frame.scene(SCENE, np.random.default_rng(0)).patches.means[..., 2]
    assert heights.min() > -0.003
    assert 0.08 < heights.max() < 0.13  # the jars' tops; the fingers are higher
    hand = frame.cloud.gaussians.means[frame.cloud.parts == Part.HAND]
    assert len(hand) > 100
    assert (hand - frame.gripper.position).norm(dim=-1).max() < 0.2


def test_a_flat_patch_of_another_colour_is_an_object(hovering):
    view = hovering["cameras"]["front"]
    assert (label_pixels(view, hovering, SCENE)[-8:, 60:68] == Part.SURROUNDINGS).all()
    view["rgb"][-8:, 60:68] = (0, 0, 255)
    assert (label_pixels(view, hovering, SCENE)[-8:, 60:68] == Part.OBJECT).all()


@pytest.mark.parametrize(("given", "is_open"), [(0.02, False), (-1, False), (0.97, True)])
def test_the_grip_is_either_open_or_closed(hovering, given, is_open):
    frame = prepare_frame(hovering | {"gripper_open": given}, SCENE)
    assert (frame.is_open, float(frame.grip[0])) == (is_open, is_open)


def test_the_background_setting_keeps_nearly_every_reading(hovering):
    frame = prepare_frame(hovering, replace(SCENE, background=True, cell=0.001, patch_radius=0))
    readings = (hovering["cameras"]["front"]["depth"] > 0).sum()
    assert 0.98 * readings < len(frame.cloud.parts) <= readings


def test_the_presets_arm_ends_at_the_recorded_gripper(recordings):
    (episode,) = read_dataset(recordings / "official")
    for joints, pose in zip(episode.joint_positions, episode.gripper_pose, strict=True):
        wrist, end = SCENE.robot_arm.frames(joints)[-2:, :3, 3]
        tip = wrist + 0.219 * (end - wrist) / np.linalg.norm(end - wrist)
        np.testing.assert_allclose(tip + episode.base_pose[:3], pose[:3], atol=0.003)
