"""Moved cameras and turned scenes, and that nothing changes without them."""

import json
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from envs.collect import collect
from envs.evaluate import evaluate_in
from envs.simulators import find_simulator
from envs.tabletop.tasks import TASKS
from maniegs.base.errors import InputError
from maniegs.data.episode_file import read_episode
from maniegs.evaluation.rollout import roll_out
from maniegs.geometry.depth import unproject
from maniegs.geometry.poses import transform_points
from tests.support.scripted import Scripted

RELEASED = Path(__file__).parents[1] / "formats"
MOVED = {"camera_tilt": 8, "camera_roll": -20, "camera_orbit": 30, "camera_shift": (0, 0.1, 0.1)}


def make(task, **settings):
    return gymnasium.make("maniegs/Tabletop-v0", task=task, **settings)


def front_view(**settings):
    return make("push_buttons", **settings).reset(seed=0)[0]["cameras"]["front"]


def evaluate(out, tasks, data=None, **options):
    simulator = find_simulator("tabletop", **options)
    evaluate_in(simulator, simulator.choose_trials(tasks, 1, data, 0, "test"), None, out)
    lines = (out / "episodes.jsonl").read_text().splitlines()
    return json.loads((out / "run.json").read_text()), list(map(json.loads, lines))


@pytest.mark.filterwarnings("ignore:.*symmetric and normalized")
def test_gymnasiums_checker_passes_with_every_option():
    check_env(make("turn_tap", scene_yaw=90, **MOVED).unwrapped)


def test_depth_noise_is_a_kinects_and_repeats_with_the_seed():
    clean, noisy = front_view(), front_view(depth_noise=1)
    np.testing.assert_equal(noisy, front_view(depth_noise=1))
    np.testing.assert_equal(noisy["rgb"], clean["rgb"])
    near = (clean["depth"] > 1.2) & (clean["depth"] < 1.4)
    holes = noisy["depth"] == 0
    assert 0.01 < holes[near].mean() < 0.1
    assert (noisy["depth"] - clean["depth"])[near & ~holes].std() == pytest.approx(0.0028, rel=0.1)


@pytest.mark.parametrize("task", TASKS)
def test_the_expert_succeeds_in_a_turned_scene(task):
    env = make(task, scene_yaw=130)
    assert roll_out(env, Scripted(env), 0).success


def test_turning_the_scene_looks_like_taking_the_camera_round_the_other_way():
    def red_caps(view):
        return (view["rgb"][..., 0] > 200) & (view["rgb"][..., 1:].max(-1) == 0)

    turned = red_caps(front_view(scene_yaw=70))
    assert (turned != red_caps(front_view(camera_orbit=-70))).sum() < 0.2 * turned.sum()
    assert (turned != red_caps(front_view())).sum() > turned.sum()


def test_a_moved_camera_reports_its_true_pose():
    view = front_view(**MOVED)
    points = transform_points(view["camera_to_world"], unproject(view["depth"], view["intrinsics"]))
    assert np.median(points[-60:-30, 40:-40, 2]) == pytest.approx(0.75, abs=1e-5)


def test_the_camera_options_have_their_documented_signs():
    def pose(**settings):
        return front_view(**settings)["camera_to_world"]

    dip = np.degrees(np.arcsin(pose()[2, 2]) - np.arcsin(pose(camera_tilt=10)[2, 2]))
    assert dip == pytest.approx(10)
    assert pose(camera_roll=10)[2, 0] < -0.1  # clockwise: its right side sinks
    np.testing.assert_allclose(pose(camera_orbit=90)[:3, 3], [0.2, 1.15, 1.58], atol=1e-9)
    np.testing.assert_allclose(pose(camera_shift=(0, 0.1, -0.2))[:3, 3], [1.35, 0.1, 1.38])


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("scene_yaw", np.nan),
        ("camera_tilt", "5"),
        ("camera_shift", 0.1),
        ("camera_shift", (0, 0, 9)),
    ],
)
def test_a_senseless_value_is_refused(name, value):
    with pytest.raises(InputError, match=f"{name} must be"):
        make("close_jar", **{name: value})


def test_rlbench_refuses_the_options():
    with pytest.raises(InputError, match="--scene-yaw applies only to --env tabletop"):
        find_simulator("rlbench", scene_yaw=90)


def test_eval_records_the_options_and_resumes_only_with_them(tmp_path):
    options = {"scene_yaw": 90, "camera_shift": (0, 0.1, 0)}
    run, _ = evaluate(tmp_path, "turn_tap", **options)
    assert run["protocol"].items() >= {"scene_yaw": 90, "camera_shift": [0, 0.1, 0]}.items()
    assert run["departures"] == ["camera_shift=0,0.1,0", "scene_yaw=90"]
    assert len(evaluate(tmp_path, "turn_tap", **options)[1]) == 1
    with pytest.raises(InputError, match="other settings"):
        evaluate(tmp_path, "turn_tap")


@pytest.mark.parametrize(
    ("options", "phrase"),
    [({"scene_yaw": 90}, "--scene-yaw"), ({"camera_tilt": 5}, "another pose")],
)
def test_collect_resumes_only_with_the_same_options(tmp_path, options, phrase):
    for episodes in (1, 2):
        collect(find_simulator("tabletop", **options), ["turn_tap"], episodes, tmp_path)
    with pytest.raises(InputError, match=phrase):
        collect(find_simulator("tabletop"), ["turn_tap"], 3, tmp_path)


def test_a_turned_demo_is_replayed_only_in_its_turned_scene(tmp_path):
    collect(find_simulator("tabletop", scene_yaw=90), ["turn_tap"], 1, tmp_path / "data")
    _, (line,) = evaluate(tmp_path / "turned", None, tmp_path / "data", scene_yaw=90.0)
    assert (line["success"], line["scene_differs"]) == (True, False)
    with pytest.raises(InputError, match="comes from --env tabletop --scene-yaw 90"):
        evaluate(tmp_path / "plain", None, tmp_path / "data")


def test_a_released_episodes_seed_gives_that_episode():
    released = read_episode(RELEASED / "episode-v1.h5")
    again = find_simulator("tabletop").demonstrate(make(released.task), released.scene)
    np.testing.assert_allclose(again.gripper_pose[again.stops], released.gripper_pose, atol=1e-6)


def test_a_released_evaluation_has_the_protocol_of_today():
    run = json.loads((RELEASED / "results-v1/tabletop/run.json").read_text())
    today = find_simulator("tabletop").describe(run["cameras"], run["episodes"])
    assert (today["protocol"], today["departures"]) == (run["protocol"], run["departures"])


def test_a_mess_changes_the_view_and_not_the_task():
    options = {"cloth": 0.05, "clutter": 4, "dim": 0.4, "stereo_noise": 1, "enlarge": True}
    clean, messy = make("close_jar"), make("close_jar", **options)
    clean.reset(seed=3)
    assert messy.reset(seed=3)[0] in messy.observation_space
    np.testing.assert_array_equal(*(env.unwrapped.expert_actions() for env in (clean, messy)))


def test_clutter_stands_on_the_table_and_hides_only_what_is_behind_it():
    clean, cluttered = front_view(), front_view(clutter=4)
    changed = cluttered["depth"] != clean["depth"]
    assert changed.sum() > 50
    assert (cluttered["depth"] < clean["depth"])[changed].all()
    points = unproject(cluttered["depth"], cluttered["intrinsics"])[changed]
    heights = transform_points(cluttered["camera_to_world"], points)[:, 2] - 0.75
    assert -1e-6 < heights.min() < heights.max() < 0.1


def test_an_error_of_calibration_changes_only_the_reported_pose():
    true, wrong = front_view(), front_view(height_error=0.015, tilt_error=1.5)
    np.testing.assert_array_equal(true["depth"], wrong["depth"])
    expected = front_view(camera_shift=(0, 0, 0.015), camera_tilt=1.5)["camera_to_world"]
    np.testing.assert_allclose(wrong["camera_to_world"], expected, atol=1e-9)
