import re
import shutil
from copy import deepcopy
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
import torch
from scipy.spatial.distance import pdist
from scipy.spatial.transform import Rotation

from agents import load_agent, load_world_model
from agents.checkpoint import read_policies
from benchmarks.world_model import false_alarms, obedience, surprises
from examples import push_to_goal
from maniegs import InputError
from maniegs.data.dataset import read_dataset
from maniegs.geometry.poses import matrix_to_pose, pose_to_matrix, rigid_matrix
from maniegs.perception.perception import Perception
from maniegs.training.checkpoint import read_checkpoint
from tests.support.shipped import SHIPPED


def travel(before, after):
    return (after.gaussians.means - before.gaussians.means).norm(dim=-1).numpy()


def test_a_held_block_turns_rigidly_with_its_covariances_and_the_rest_stays(untrained, begun):
    _, seen, (lift, *_) = begun("stack_blocks", 2)
    turn = Rotation.from_euler("z", 50, degrees=True)
    lift[3:7] = (turn * Rotation.from_quat(seen["gripper_pose"][3:])).as_quat()
    before = untrained.observe(seen)
    after = untrained.step(before, lift)
    block = travel(before, after) > 0.001
    old, new = before.gaussians[block], after.gaussians[block]
    assert 10 < len(old) < 80
    assert (old.means - torch.tensor(seen["gripper_pose"][:3])).norm(dim=-1).max() < 0.05
    np.testing.assert_allclose(pdist(new.means), pdist(old.means), atol=1e-5)
    np.testing.assert_allclose(new.axes(), turn.as_matrix() @ old.axes().numpy(), atol=1e-4)
    np.testing.assert_allclose(
        new.means[:, 2] - old.means[:, 2], lift[2] - seen["gripper_pose"][2], atol=1e-4
    )


def test_a_rollout_from_the_first_frame_puts_the_block_on_the_platform(shipped, begun):
    env, seen, actions = begun("stack_blocks", 0)
    first = state = shipped.observe(seen)
    for action in actions[:6]:
        state = shipped.step(state, action)
    block = state.gaussians.means[travel(first, state) > 0.02].numpy()
    assert 15 < len(block) < 90
    assert np.linalg.norm(block[:, :2].mean(0) - env.task.platform.position[:2]) < 0.02
    assert block[:, 2].max() == pytest.approx(0.75 + 0.01 + 0.045, abs=0.015)


def test_it_needs_no_sentence_and_follows_the_world_frame(shipped, begun):
    _, seen, (lift, *_) = begun("stack_blocks", 2)
    frame = rigid_matrix(Rotation.random(rng=0).as_matrix(), np.array([1.0, -2, 3]))
    moved = deepcopy(seen)
    del moved["instruction"]
    for name in ("gripper_pose", "base_pose"):
        moved[name] = matrix_to_pose(frame @ pose_to_matrix(seen[name]))
    moved["cameras"]["front"]["camera_to_world"] = (
        frame @ seen["cameras"]["front"]["camera_to_world"]
    )
    action = np.array([*matrix_to_pose(frame @ pose_to_matrix(lift[:7])), *lift[7:]])
    here = shipped.step(shipped.observe(seen), lift).gaussians
    there = shipped.step(shipped.observe(moved), action).gaussians
    np.testing.assert_allclose(
        there.means, here.transformed(frame[:3, :3], frame[:3, 3]).means, atol=1e-3
    )


@pytest.mark.parametrize("task", obedience.TASKS)
def test_the_shipped_model_obeys_actions_that_no_demo_took(shipped, recordings, task):
    episodes = read_dataset(recordings / "val" / task)[:5]
    for trials in zip(*map(obedience.trials, episodes), strict=True):
        motions = [obedience.motion_near_fingers(shipped, trial) for trial in trials]
        assert np.median(motions) == pytest.approx(trials[0].expected, abs=0.015), trials[0].name


@pytest.mark.parametrize("failure", ["Slipped grasp", "Object taken away"])
def test_an_injected_failure_is_a_surprise_and_a_sound_step_is_none(shipped, begun, failure):
    env, _, _ = begun("stack_blocks", 0)
    assert list(surprises.flags(shipped, env, 1, surprises.FAILURES[failure])) == [True]
    assert not any(surprises.flags(shipped, env, 1, None))


def test_the_agent_warns_when_an_object_vanishes_and_forgets_it_on_reset(tiny_run, begun):
    agent, (env, first, _) = load_agent(tiny_run), begun("close_jar", 0)
    elsewhere = begun("close_jar", 0, 1)[1]["cameras"]

    def surprised(observation):
        return any("an object" in warning for warning in agent.decide(observation).warnings)

    after = env.step(agent.act(first))[0]
    assert not surprised(after)
    agent.reset()
    agent.act(first)
    assert surprised(after | {"cameras": elsewhere})
    agent.reset()
    assert not surprised(first)


def test_an_empty_table_can_be_stepped(untrained, begun):
    env, _, (action, *_) = begun("slide_block_to_color_target", 0)
    env._simulation.model.geom_rgba[env._simulation.model.geom_bodyid > 4, 3] = 0
    seen = env._observe()
    state = untrained.step(untrained.observe(seen), action)
    assert len(state.gaussians) == 0
    assert untrained.surprise(state, env.step(action)[0]) < 0.1


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (np.zeros(8), "has shape [8]"),
        (np.zeros(9), "unit quaternion"),
        (np.full(9, np.nan), "finite"),
    ],
)
def test_a_wrong_action_is_refused(untrained, begun, action, message):
    seen = begun("close_jar", 0)[1]
    with pytest.raises(InputError, match=re.escape(message)):
        untrained.step(untrained.observe(seen), action)
    with pytest.raises(InputError, match="what `observe` or `step` returned"):
        untrained.step(seen, action)


def test_a_run_without_one_says_how_to_add_it(tmp_path):
    shutil.copy(read_checkpoint(SHIPPED).path, tmp_path)
    with pytest.raises(InputError, match="--only-world"):
        load_world_model(tmp_path)
    with pytest.raises(InputError, match="is a world model, and no policy"):
        load_agent(SHIPPED / "world")
    for path in (SHIPPED / "world", read_checkpoint(SHIPPED).path):
        assert load_world_model(path).cameras == ["front"]


def test_the_planning_example_solves_a_scene(capsys):
    push_to_goal.main(str(SHIPPED), "1")
    assert "in 1 of 1 scenes" in capsys.readouterr().out


def test_what_sticks_out_of_the_arms_description_is_no_object(untrained, begun):
    """The arm is a ball around the base, whose surface cuts through the nearest things."""
    _, seen, _ = begun("stack_blocks", 0)
    radius = float(untrained.observe(seen).objects.means.norm(dim=-1).min()) + 0.01
    scene = replace(
        untrained.config.scene, arm=[{"a": 0, "d": 0, "alpha_deg": 0, "radius": radius}]
    )
    world = replace(untrained, config=replace(untrained.config, scene=scene))
    seen = seen | {"joint_positions": np.zeros(1)}
    beyond = world.perception.frame(seen).objects.means.norm(dim=-1) - radius
    kept = world.observe(seen).objects.means.norm(dim=-1) - radius
    assert (beyond < 0.02).any()
    torch.testing.assert_close(kept, beyond[beyond > 0.02])


def test_the_moving_forearm_of_a_recorded_panda_is_no_surprise(recordings):
    policy = read_policies(read_checkpoint(SHIPPED), torch.device("cpu"))[0]
    for episode in read_dataset(recordings / "val/reach_and_drag")[:5]:
        assert not any(islice(false_alarms.surprises(policy, episode), 2))


def test_the_shipped_agent_perceives_a_frame_once(begun, monkeypatch):
    agent, (_, seen, _), labelled = load_agent(SHIPPED, "cpu"), begun("close_jar", 0), []
    label = Perception.labelled
    monkeypatch.setattr(Perception, "labelled", lambda *given: labelled.append(1) or label(*given))
    agent.decide(seen)
    assert len(labelled) == 1
