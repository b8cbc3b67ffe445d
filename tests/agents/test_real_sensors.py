"""Observations as real cameras and robots give them."""

from contextlib import suppress
from dataclasses import replace

import gymnasium
import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy.spatial import KDTree

import envs  # noqa: F401 (registers the environments)
from agents import load_agent
from agents.config import load_config
from maniegs import InputError
from maniegs.demos.writing import episode_of
from tests.support.perceiving import prepare_frame

SCENE = load_config("tiny").scene


@pytest.fixture(scope="module")
def decide(tiny_run):
    agent = load_agent(tiny_run, "cpu")
    return lambda observation: agent.reset() or agent.decide(observation)


@pytest.fixture(scope="module")
def act(decide):
    def moving_action(observation):
        decision = decide(observation)
        assert decision.status == "move", decision.warnings
        return decision.action

    return moving_action


@pytest.fixture(scope="module")
def clean():
    return gymnasium.make("maniegs/Tabletop-v0", task="close_jar").reset(seed=0)[0]


def seen_as(observation, **changes):
    return observation | {"cameras": {"front": observation["cameras"]["front"] | changes}}


def assert_valid(action, observation):
    position = action[:3] - observation["base_pose"][:3]
    assert (np.array(SCENE.workspace_low) - 1e-6 <= position).all()
    assert (position <= np.array(SCENE.workspace_high) + 1e-6).all()
    assert np.linalg.norm(action[3:7]) == pytest.approx(1)
    assert set(action[7:]) <= {0, 1}


def test_every_spelling_of_a_hole_gives_the_same_action(act, clean):
    depth = clean["cameras"]["front"]["depth"]
    holes = np.random.default_rng(0).random(depth.shape) < 0.3
    first, *others = (
        act(seen_as(clean, depth=np.where(holes, hole, depth)))
        for hole in (0, np.nan, np.inf, -np.inf, -1)
    )
    assert_valid(first, clean)
    np.testing.assert_array_equal(others, [first] * 4)


@pytest.mark.parametrize("dtype", [np.uint16, np.float32])
def test_depth_in_millimetres_is_refused(act, clean, dtype):
    observation = seen_as(clean, depth=(1000 * clean["cameras"]["front"]["depth"]).astype(dtype))
    with pytest.raises(InputError, match=r"camera 'front'.*metres"):
        act(observation)
    with pytest.raises(InputError, match=r"my demo.*camera 'front'.*metres"):
        episode_of("my demo", "task", [observation] * 2, ["go"], [0]).observation(0, ["front"])


def test_a_wider_image_of_the_same_scene_gives_the_same_points(clean):
    view, margins = clean["cameras"]["front"], ((0, 0), (30, 12))
    wide = seen_as(
        clean,
        rgb=np.pad(view["rgb"], (*margins, (0, 0))),
        depth=np.pad(view["depth"], margins),
        intrinsics=view["intrinsics"] + [[0, 0, 30], [0, 0, 0], [0, 0, 0]],
    )
    ours, theirs = (prepare_frame(seen, SCENE).objects.means for seen in (wide, clean))
    assert len(ours) == len(theirs)
    assert KDTree(theirs).query(ours)[0].max() < 2 * SCENE.cell


def test_the_table_margin_follows_the_noise(clean):
    noisy = gymnasium.make("maniegs/Tabletop-v0", task="close_jar", depth_noise=4).reset(seed=0)[0]

    def objects(observation, sigmas):
        scene = replace(SCENE, table_margin=0.001, table_sigmas=sigmas)
        return prepare_frame(observation, scene).objects.means

    true = objects(clean, SCENE.table_sigmas)
    fixed, following = (KDTree(true).query(objects(noisy, n))[0] for n in (0, SCENE.table_sigmas))
    assert (fixed > 0.05).sum() > 20
    assert following.max() < 0.05
    assert len(following) > 0.7 * len(true)


def test_other_cameras_are_ignored_and_never_stand_in(act, clean):
    view = clean["cameras"]["front"]
    both = clean | {"cameras": {"wrist": {}, "front": view}}
    np.testing.assert_array_equal(act(both), act(clean))
    with pytest.raises(InputError, match=r"needs camera 'front'\. Cameras given: wrist"):
        act(clean | {"cameras": {"wrist": view}})


def test_transposed_intrinsics_are_refused(act, clean):
    with pytest.raises(InputError, match="principal point"):
        act(seen_as(clean, intrinsics=clean["cameras"]["front"]["intrinsics"].T))


@settings(max_examples=40)
@given(
    size=st.just((128, 128)) | st.tuples(st.integers(1, 128), st.integers(1, 128)),
    noise=st.sampled_from([0, 0.003, 0.5]),
    holes=st.sampled_from([0, 0.5, 0.999]),
    dtype=st.sampled_from([np.float16, np.float32, np.float64]),
    fingers=st.just(0.04) | st.floats(-1, 1.1),
    stray=st.just(0) | st.floats(-10, 10),
    joints=st.none() | st.lists(st.floats(-7, 7), max_size=9),
)
@example(
    size=(128, 128), noise=0.003, holes=0.5, dtype=np.float16, fingers=0.04, stray=0, joints=None
)
def test_the_action_is_a_pose_within_bounds_unless_it_holds_or_refuses(
    decide, clean, size, noise, holes, dtype, fingers, stray, joints
):
    view, rng = clean["cameras"]["front"], np.random.default_rng(0)
    height, width = size
    depth = view["depth"][-height:, :width] + noise * rng.standard_normal(size)
    observation = seen_as(
        clean,
        rgb=view["rgb"][-height:, :width],
        depth=np.where(rng.random(size) < holes, np.nan, depth).astype(dtype),
        intrinsics=view["intrinsics"] - [[0, 0, 0], [0, 0, 128 - height], [0, 0, 0]],
    )
    observation |= {
        "finger_positions": np.full(2, fingers),
        "gripper_pose": clean["gripper_pose"] + [stray, 0, 0, 0, 0, 0, 0],
        "joint_positions": None if joints is None else np.array(joints),
    }
    with suppress(InputError):
        if (decision := decide(observation)).status == "move":
            assert_valid(decision.action, clean)
        else:
            np.testing.assert_array_equal(decision.action[:7], observation["gripper_pose"])
    # What the checks refuse must not break perception either.
    assert prepare_frame(observation, SCENE).objects.means.isfinite().all()
