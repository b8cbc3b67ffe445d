"""Meta-World, against its own geometry and its own experts."""

import gc
import json
from importlib.util import find_spec
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import envs  # noqa: F401 (registers the environments)
from agents.config import load_config
from envs.metaworld.tasks import INSTRUCTIONS
from maniegs.data.dataset import read_dataset
from maniegs.geometry.depth import unproject
from maniegs.geometry.poses import transform_points
from maniegs.perception.perception import Perception
from maniegs.scene.scene import Scene

pytestmark = pytest.mark.skipif(not find_spec("metaworld"), reason="needs `make metaworld`")


@pytest.fixture(scope="module")
def env():
    return gymnasium.make("maniegs/MetaWorld-v0", task="pick-place").unwrapped


def test_every_task_has_a_sentence_of_its_own():
    from metaworld.env_dict import ALL_V3_ENVIRONMENTS

    assert {f"{task}-v3" for task in INSTRUCTIONS} == set(ALL_V3_ENVIRONMENTS)
    assert len(set(INSTRUCTIONS.values())) == 50


@pytest.mark.filterwarnings("ignore:.*symmetric and normalized")
def test_gymnasiums_checker_passes(env):
    check_env(env, skip_render_check=True)


def test_the_camera_is_upright_and_sees_the_table_where_it_is(env):
    view = env.reset(seed=0)[0]["cameras"]["corner2"]
    points = transform_points(view["camera_to_world"], unproject(view["depth"], view["intrinsics"]))
    assert view["camera_to_world"][2, 1] < -0.5
    assert np.abs(points[-15:, 50:110, 2]).max() < 0.0005


def test_the_preset_leaves_the_puck_and_the_goal_and_nothing_of_the_arm(env):
    scene = Scene(env.reset(seed=0)[0], Perception(load_config("metaworld").scene))
    things = np.array([env.sawyer.data.body("obj").xpos, env.sawyer.data.site("goal").xpos])
    gaps = np.linalg.norm(scene.points[:, None] - things, axis=-1)
    assert gaps.min(0).max() < 0.03
    assert gaps.min(1).max() < 0.04


def test_an_environment_that_is_thrown_away_leaves_the_others_images_whole(env):
    other = gymnasium.make("maniegs/MetaWorld-v0", task="push").unwrapped
    other.reset(seed=0)
    before = env.reset(seed=0)[0]["cameras"]["corner2"]["depth"]
    del other
    gc.collect()
    np.testing.assert_array_equal(env.reset(seed=0)[0]["cameras"]["corner2"]["depth"], before)


def test_an_action_without_a_path_arrives(env):
    env.reset(seed=0)
    seen = env.step([0.1, 0.7, 0.25, 0, 1, 0, 0, 0, 0])[0]
    np.testing.assert_allclose(seen["gripper_pose"][:3], [0.1, 0.7, 0.25], atol=0.012)
    assert seen["finger_positions"].max() < 0.002


def test_collected_demos_replay_in_their_scenes(cli):
    common = ["--env", "metaworld", "--episodes", 1, "--tasks", "door-open,pick-place"]
    assert cli("collect", *common, "--out", "data").code == 0
    assert all(
        len(demo.keyframes) < 12 < len(demo.commanded) for demo in read_dataset(Path("data"))
    )
    assert cli("eval", "expert", *common, "--data", "data", "--until-done", "--out", "x").code == 0
    lines = [*map(json.loads, Path("x/episodes.jsonl").read_text().splitlines())]
    assert [(line["end"], line["scene_differs"]) for line in lines] == [("success", False)] * 2
