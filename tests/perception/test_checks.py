"""Wrong units, axes, orders and frames get a word from every door, and sound data gets none."""

import json
import re
import shutil
import warnings
from dataclasses import replace

import h5py
import numpy as np
import pytest
from PIL import Image

from agents import load_agent
from agents.config import load_config
from maniegs import InputError, write_demo
from maniegs.data.dataset import read_dataset
from maniegs.demos.checks import doubts_about_episode
from maniegs.geometry.poses import pose_to_matrix
from maniegs.perception.checks.diagnosis import diagnose
from maniegs.robots.kinematics import Link
from tests.support.mistakes import (
    FAULTS,
    OF_THE_ARM,
    REFUSED,
    UNPROVEN_ON_THE_TABLETOP,
    state,
    tool_offset,
)
from tests.support.perceiving import hand_in_view
from tests.support.shipped import SHIPPED

SCENE = load_config("cpu").scene


@pytest.fixture(scope="module")
def steps(demos):
    episode = read_dataset(demos / "close_jar")[0]
    return [episode.observation(frame, ["front"]) for frame in episode.stops]


@pytest.fixture(scope="module")
def hovering():
    return hand_in_view()


@pytest.fixture(scope="module")
def with_arm(recordings):
    (episode,) = read_dataset(recordings / "val/close_jar/all_variations/episodes/episode1")
    return episode.observation(episode.stops[2], ["front"])


@pytest.fixture(scope="module")
def shipped():
    return load_agent(SHIPPED, "cpu")


@pytest.mark.parametrize("name", REFUSED)
def test_a_mistake_is_refused_with_its_cause(steps, name):
    change, words = REFUSED[name]
    with pytest.raises(InputError, match=words):
        diagnose(change(steps[1]), SCENE)


@pytest.mark.parametrize("name", UNPROVEN_ON_THE_TABLETOP)
def test_a_mistake_that_nothing_proves_is_a_fault_with_its_cause(steps, name):
    change, words = UNPROVEN_ON_THE_TABLETOP[name]
    assert words in diagnose(change(steps[1]), SCENE).faults[0]


def test_a_hand_that_the_depth_never_shows_is_no_reason_to_refuse(steps):
    unseen = steps[2] | {"cameras": steps[0]["cameras"]}
    assert "sees empty space" in diagnose(unseen, SCENE).faults[0]


def test_an_arm_may_end_at_the_fingertips_with_axes_of_its_own(with_arm):
    scene = replace(SCENE, arm=[*SCENE.arm[:7], Link(0, 0.219, 0, 0.01), Link(0, 0, 90, 0.01)])
    assert not diagnose(with_arm, scene).findings


@pytest.mark.parametrize("name", [*REFUSED, "gripper wxyz", "gripper backwards", *OF_THE_ARM])
def test_the_shipped_policy_refuses_it_in_a_recording(shipped, with_arm, name):
    change, words = (REFUSED | UNPROVEN_ON_THE_TABLETOP | OF_THE_ARM)[name]
    with pytest.raises(InputError, match=words):
        shipped.act(change(with_arm))


@pytest.mark.parametrize("name", FAULTS)
def test_what_would_make_the_action_wrong_is_a_fault(hovering, name):
    change, words = FAULTS[name]
    assert words in diagnose(change(hovering), SCENE).faults[0]


@pytest.mark.parametrize("beyond_last_link", [0, 0.047])
def test_the_joints_alone_show_the_pose_of_the_flange(with_arm, beyond_last_link):
    seen = tool_offset(beyond_last_link - 0.159)(with_arm) | {"cameras": {}}
    assert "flange" in diagnose(seen, SCENE).faults[0]


def test_fingers_may_open_wider_than_their_hand(hovering):
    robotiq_140 = replace(SCENE, hand_low=[-0.04, -0.065, -0.2], hand_high=[0.04, 0.065, -0.04])
    seen = hovering | {"finger_positions": np.full(2, 0.07), "cameras": {}}
    assert not diagnose(seen, robotiq_140).findings


def test_an_object_that_fills_the_view_is_no_fault(hovering):
    view = hovering["cameras"]["front"]
    seen = hovering | {"cameras": {"front": view | {"depth": np.full_like(view["depth"], 0.6)}}}
    assert not diagnose(seen, SCENE).faults


def test_a_covered_camera_is_a_fault_only_if_there_is_no_other(hovering):
    view = hovering["cameras"]["front"]
    covered = view | {"depth": np.random.default_rng(0).uniform(0.1, 0.101, view["depth"].shape)}
    assert diagnose(hovering | {"cameras": {"side": covered}}, SCENE).faults
    assert not diagnose(hovering | {"cameras": {"front": view, "side": covered}}, SCENE).faults


def test_a_small_error_of_height_is_no_fault(steps):
    seen = state("base_pose", lambda pose: pose - [0, 0, 0.012, 0, 0, 0, 0])(steps[1])
    assert not diagnose(seen, SCENE).findings


def test_fingers_of_opposite_signs_mean_the_same(shipped, steps):
    def action(signs):
        shipped.reset()
        return shipped.decide(state("finger_positions", lambda f: f * signs)(steps[1])).action

    np.testing.assert_array_equal(action([1, -1]), action([1, 1]))


@pytest.mark.parametrize("distance", [0.02, 0.03, 0.04])
def test_a_wrist_camera_up_against_a_wall_is_only_a_warning(steps, distance):
    view, pose = steps[1]["cameras"]["front"], pose_to_matrix(steps[1]["gripper_pose"])
    pose[:3, 3] -= 0.15 * pose[:3, 2]
    wrist = view | {"depth": np.full_like(view["depth"], distance), "camera_to_world": pose}
    (warning,) = diagnose(steps[1] | {"cameras": {"front": view, "wrist": wrist}}, SCENE).warnings
    assert "'wrist' sees only things much nearer" in warning


def test_one_blind_camera_of_two_is_only_a_warning(steps):
    view = steps[1]["cameras"]["front"]
    cameras = {"front": view, "wrist": view | {"depth": 0 * view["depth"]}}
    (warning,) = diagnose(steps[1] | {"cameras": cameras}, SCENE).warnings
    assert "'wrist' has almost no depth" in warning


@pytest.mark.parametrize("scene", [SCENE, None], ids=["settings", "none"])
@pytest.mark.parametrize(
    "folder", [None, "official", "train/put_item_in_drawer/all_variations/episodes/episode0"]
)
def test_sound_demos_raise_no_alarm(request, demos, scene, folder):
    data = request.getfixturevalue("recordings") / folder if folder else demos
    for episode in read_dataset(data, quiet=True)[::2]:
        assert not doubts_about_episode(episode, scene)


@pytest.mark.parametrize(
    "name", ["no depth", "depth x 10", "inverted", "OpenGL", "gripper wxyz", "gripper_open 0.56"]
)
def test_write_demo_says_so_too(steps, tmp_path, name):
    change, words = (REFUSED | UNPROVEN_ON_THE_TABLETOP | FAULTS)[name]
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always")
        try:
            write_demo(tmp_path / "0.h5", list(map(change, steps)), "close_jar")
            said = " ".join(str(each.message) for each in raised)
        except InputError as refusal:
            said = str(refusal)
    assert re.search(rf"0\.h5.*{words}", said)


def test_write_demo_notices_that_open_and_closed_are_swapped(demos, tmp_path):
    episode = read_dataset(demos / "open_drawer")[0]
    swap = state("gripper_open", lambda opened: 1 - opened)
    with pytest.warns(UserWarning, match="give 1 for open"):
        write_demo(
            tmp_path / "0.h5", [swap(episode.observation(n, ["front"])) for n in episode.stops], "a"
        )


def test_inspect_and_train_share_the_checks(cli, demos):
    shutil.copytree(demos / "open_drawer", "data")
    with h5py.File("data/episode_0001.h5", "r+") as file:
        file["cameras/front/depth"][:] *= 10
    (warning,) = json.loads(cli("inspect", "data", "--config", "tiny", "--json").out)["warnings"]
    training = cli("train", "--config", "tiny", "--data", "data")
    assert training.code == 2
    for message in (warning, training.err):
        assert re.search(r"episode_0001\.h5, frame 0: camera 'front'.*depth is 10 times", message)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (["scene.table_height=750"], "above the whole workspace"),
        (["scene.workspace_low=[2,-0.5,0]", "scene.workspace_high=[3,0.5,1]"], "workspace"),
        (
            ["scene.workspace_low=[0,0.4,-0.1]", "scene.workspace_high=[1,0.5,0.05]"],
            "outside the workspace",
        ),
    ],
)
def test_training_refuses_settings_that_do_not_fit_the_demos(cli, demos, settings, words):
    outcome = cli("train", "--config", "tiny", "--data", demos / "open_drawer", *settings)
    assert outcome.code == 2
    assert words in outcome.err


def test_inspect_draws_what_the_policy_will_see(cli, demos):
    for folder, more in (("plain", []), ("seen", ["--config", "tiny"])):
        assert (
            cli("inspect", demos / "open_drawer/episode_0000.h5", "--plot", folder, *more).code == 0
        )
    plain, seen = (
        np.array(Image.open(f"{f}/open_drawer.png").convert("RGB")) for f in ("plain", "seen")
    )
    object_colour = [255, 153, 25]
    assert (
        (plain == object_colour).all(-1).sum() < 10 < 1000 < (seen == object_colour).all(-1).sum()
    )
