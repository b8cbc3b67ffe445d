from copy import deepcopy

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from agents import load_agent
from maniegs import InputError
from maniegs.data.dataset import read_dataset
from maniegs.geometry.depth import pixel_rays
from maniegs.geometry.poses import matrix_to_pose, pose_to_matrix, rigid_matrix
from tests.support.shipped import SHIPPED


@pytest.fixture(scope="module")
def agent(tiny_run):
    return load_agent(tiny_run, "cpu")


@pytest.fixture
def observation(demos):
    return deepcopy(read_dataset(demos / "open_drawer")[0].observation(0, ["front"]))


def first_action(agent, observation):
    agent.reset()
    decision = agent.decide(observation)
    assert decision.status == "move", decision.warnings
    return decision.action


def in_another_world(observation, motion):
    moved = deepcopy(observation)
    for name in ("gripper_pose", "base_pose"):
        moved[name] = matrix_to_pose(motion @ pose_to_matrix(observation[name]))
    for view in moved["cameras"].values():
        view["camera_to_world"] = motion @ view["camera_to_world"]
    return moved


@pytest.mark.parametrize("source", ["demos", "recordings"])
def test_a_rigid_change_of_world_frame_moves_the_action_with_it(agent, request, source):
    root = request.getfixturevalue(source)
    episodes = read_dataset(root / "train")[::20] if source == "recordings" else read_dataset(root)
    agent = load_agent(SHIPPED, "cpu") if source == "recordings" else agent
    rng = np.random.default_rng(0)
    for episode in episodes:
        for frame in episode.stops[:2]:
            observation = episode.observation(frame, ["front"])
            motion = rigid_matrix(Rotation.random(rng=rng).as_matrix(), rng.normal(0, 3, 3))
            action = first_action(agent, observation)
            moved = first_action(agent, in_another_world(observation, motion))
            error = np.linalg.inv(motion @ pose_to_matrix(action[:7])) @ pose_to_matrix(moved[:7])
            assert np.linalg.norm(error[:3, 3]) < 1e-3
            assert Rotation.from_matrix(error[:3, :3]).magnitude() < np.radians(0.5)
            assert (moved[7:] == action[7:]).all()


def test_the_action_repeats_after_a_reset(agent, observation):
    action = first_action(agent, observation)
    agent.decide(observation)
    np.testing.assert_array_equal(first_action(agent, observation), action)


@pytest.mark.parametrize("depth", [0, np.nan, np.inf, 50.0])
def test_a_frame_that_shows_nothing_of_the_workspace_is_refused(agent, observation, depth):
    observation["cameras"]["front"]["depth"][:] = depth
    with pytest.raises(InputError, match=r"camera 'front' .*depth"):
        agent.act(observation)


def test_it_holds_at_a_bare_table(agent, observation):
    view = observation["cameras"]["front"]
    falls = pixel_rays(view["intrinsics"], 128, 128) @ -view["camera_to_world"][2, :3]
    view["depth"][:], view["rgb"][:] = (view["camera_to_world"][2, 3] - 0.75) / falls, 128
    agent.reset()
    assert agent.decide(observation).status == "hold"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"cameras": {}}, "camera 'front'"),
        ({"gripper_pose": np.zeros(3)}, r"gripper_pose has shape \[3\]"),
        ({"instruction": " "}, "must be a sentence"),
    ],
)
def test_a_wrong_observation_is_explained(agent, observation, change, message):
    with pytest.raises(InputError, match=message):
        agent.act(observation | change)


def test_decide_takes_the_steps_that_act_takes(agent, observation):
    agent.reset()
    actions = [agent.act(observation) for _ in range(2)]
    agent.reset()
    decisions = [agent.decide(observation) for _ in range(2)]
    np.testing.assert_array_equal([decision.action for decision in decisions], actions)
    assert not np.array_equal(*actions)
    assert all(0 <= decision.confidence <= 1 for decision in decisions)
