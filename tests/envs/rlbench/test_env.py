import os
import shutil
import signal

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from maniegs import InputError, SimulatorError
from maniegs.evaluation.rollout import roll_out
from maniegs.geometry.depth import unproject
from maniegs.geometry.poses import transform_points
from tests.support import processes
from tests.support.scripted import Scripted

LOWER = [0.28, 0, 1.3, 0, 1, 0, 0, 1, 0]


def make(task="open_drawer", **settings):
    return gymnasium.make("maniegs/RLBench-v0", task=task, **settings)


@pytest.mark.filterwarnings("ignore:.*symmetric and normalized")
def test_gymnasiums_checker_passes(rlbench):
    with make() as env:
        check_env(env.unwrapped)


def test_the_camera_sees_the_table_and_the_arm_goes_where_it_is_sent(rlbench):
    with make("close_jar", max_steps=2) as env:
        view = env.reset(seed=0)[0]["cameras"]["front"]
        points = transform_points(
            view["camera_to_world"], unproject(view["depth"], view["intrinsics"])
        )
        assert np.median(points[-20:, :, 2]) == pytest.approx(0.75, abs=0.002)
        observation, *outcome = env.step(LOWER)
        np.testing.assert_allclose(observation["gripper_pose"][:3], LOWER[:3], atol=0.01)
        assert outcome == [0, False, False, {}]
        assert env.step(LOWER)[1:] == (0, False, True, {"end": "step_limit"})


def test_the_arm_follows_a_path_and_leaves_one_beyond_its_reach_to_the_planner(rlbench):
    with make("close_jar") as env:
        start = env.reset(seed=0)[0]["gripper_pose"]
        for via, followed in (([0.28, 0.1, 1.35], {"followed": True}), ([2, 0, 1.3], {})):
            path = [[0, *start, 1], [1, *via, *LOWER[3:8]], [2, *LOWER[:8]]]
            seen, *_, info = env.step((LOWER, path))
            np.testing.assert_allclose((start := seen["gripper_pose"])[:3], LOWER[:3], atol=0.005)
            assert info == followed


def test_an_invalid_action_ends_the_episode(rlbench):
    with make() as env:
        for action in ([0.3, 0, 0.5, 0, 1, 0, 0, 1, 0], [np.nan] * 9, LOWER[:8]):
            env.reset(seed=0)
            _, reward, terminated, _, info = env.step(action)
            assert (reward, terminated, info["end"]) == (0, True, "invalid_action")


def test_a_seed_gives_one_scene_in_any_process_after_any_episode(rlbench):
    with make("push_buttons") as fresh, make("push_buttons") as used:
        other = roll_out(used, Scripted(used), seed=1)
        (first, info), (second, again) = fresh.reset(seed=2), used.reset(seed=2)
    assert info == again
    assert info["layout"] != other.info["layout"]
    images = [
        seen["cameras"]["front"]["rgb"].astype(int)
        for seen in (first, second, other.observations[0])
    ]
    changed = [np.mean(np.abs(image - images[0]) > 40) for image in images[1:]]
    assert changed[0] < 0.001 < changed[1]


def test_push_buttons_has_the_forks_colours(rlbench):
    with make("push_buttons") as env:
        assert "maroon" in env.reset(seed=0, options={"variation": 0})[0]["instruction"]
        with pytest.raises(InputError, match="variation must be from 0 to"):
            env.reset(options={"variation": 50})


@pytest.mark.parametrize("release_fix", [False, True])
def test_the_jar_closes_only_with_the_release_fix(rlbench, release_fix):
    with make("close_jar", release_fix=release_fix, max_steps=8) as env:
        assert roll_out(env, Scripted(env), seed=0).success == release_fix


@pytest.mark.parametrize(("blow", "word"), [(signal.SIGKILL, "crashed"), (signal.SIGSTOP, "hung")])
def test_a_fault_ends_an_episode_under_way_and_is_retried_before_one(rlbench, blow, word):
    with make(timeout=8) as env:
        _, first = env.reset(seed=0)
        os.kill(*processes.simulators(), blow)
        _, reward, terminated, truncated, info = env.step(LOWER)
        assert (reward, terminated, truncated, info["end"]) == (0, False, True, "simulator_fault")
        assert word in info["detail"]
        assert not processes.marked()

        assert env.reset(seed=0)[1] == first
        os.kill(*processes.simulators(), signal.SIGKILL)
        assert env.reset(seed=0)[1] == first | {"retries": 1}


def test_a_scene_is_retried_three_times_and_no_more(fault):
    with make() as env:
        fault("placement", times=3)
        assert env.reset(seed=0)[1]["retries"] == 3
        fault("placement", times=4)
        with pytest.raises(SimulatorError, match="Could not place"):
            env.reset(seed=0)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("blank", "camera 'front' has a blank image"),
        ("flat", "camera 'front' has flat or empty depth"),
        ("launch", "could not load the Qt platform plugin"),
        ("version", r"holds version 4\.6"),
    ],
)
def test_a_broken_installation_is_refused(fault, name, message):
    fault(name)
    with make() as env, pytest.raises(InputError, match=message):
        env.reset(seed=0)


@pytest.mark.skipif(not shutil.which("Xvfb"), reason="needs Xvfb")
def test_with_no_display_it_starts_its_own(rlbench, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    with make() as env:
        env.reset(seed=0)
        assert len(processes.marked("Xvfb")) == 1
