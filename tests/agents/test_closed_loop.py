"""The gate: a policy that is trained in seconds must solve new scenes, and hold when it should."""

import warnings

import gymnasium
import numpy as np
import pytest
import torch

import envs  # noqa: F401 (registers the environments)
from agents import load_agent
from agents.config import load_config
from agents.learning.train import train
from envs.collect import collect
from envs.simulators import find_simulator
from maniegs.evaluation.rollout import Rules, roll_out
from maniegs.evaluation.scenes import scene_seed
from tests.support.perceiving import hand_in_view

TASKS = ["close_jar", "open_drawer", "open_gate", "wipe_board"]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gate")
    collect(find_simulator("tabletop"), TASKS, 10, folder / "data", cameras=["front"])
    config = load_config("demo")
    return train(config, folder / "data", folder / "run", None, torch.device("cpu"))


@pytest.fixture
def agent(run):
    return load_agent(run, "cpu")


def start(task, number=0):
    env = gymnasium.make("maniegs/Tabletop-v0", task=task)
    return env, env.reset(seed=scene_seed("val", 0, task, number))[0]


def assert_holds(decision, seen, reason):
    assert decision.status == "hold"
    np.testing.assert_array_equal(
        decision.action[:8], [*seen["gripper_pose"], seen["gripper_open"]]
    )
    assert reason in decision.warnings[0]


def test_it_solves_most_new_scenes_stops_by_itself_and_seldom_warns_in_those(agent):
    rules = Rules(until_done=True)
    rollouts = {
        task: [
            roll_out(start(task)[0], agent, scene_seed("val", 0, task, number), None, rules)
            for number in range(count)
        ]
        for task, count in zip(TASKS, (8, 8, 4, 4), strict=True)
    }
    solved = {task: [each for each in own if each.success] for task, own in rollouts.items()}
    assert len(solved["close_jar"] + solved["open_drawer"]) >= 14
    assert min(len(solved["open_gate"]), len(solved["wipe_board"])) >= 3
    every = [rollout for own in solved.values() for rollout in own]
    assert all(all(rollout.followed) for rollout in every)
    assert sum(any(d.warnings for d in rollout.decisions) for rollout in every) <= 2


@pytest.mark.parametrize("task", ["close_jar", "wipe_board"])
def test_done_is_judged_from_the_scene_and_it_goes_on_when_that_is_undone(agent, task):
    last = roll_out(start(task)[0], agent, scene_seed("val", 0, task, 0)).observations[-1]
    agent.reset()
    done = agent.decide(last)
    assert (done.status, done.path.shape) == ("done", (1, 9))
    np.testing.assert_array_equal(done.action[:7], last["gripper_pose"])
    undone = start(task)[0].step([*done.action[:8], 0])[0]  # the gripper alone has come here
    assert agent.decide(undone).status == "move"


@pytest.mark.parametrize("said", ["stop", "Halt!", "do not {}", "make me a coffee"])
def test_a_refusal_holds_the_grip_and_the_task_then_goes_on(agent, said):
    env, seen = start("close_jar")
    plain = roll_out(env, agent, scene_seed("val", 0, "close_jar", 0))
    agent.reset()
    for seen, action in zip(plain.observations[:4], plain.actions, strict=False):
        refused = seen | {"instruction": said.format(seen["instruction"])}
        assert_holds(agent.decide(refused), seen, "")
        again = seen | {"instruction": f"Please {seen['instruction']}."}
        np.testing.assert_array_equal(agent.decide(again).action, action)
    assert not seen["gripper_open"]


def test_it_holds_in_the_scene_of_another_task_and_moves_once_its_own_is_there(agent):
    drawer, jar = start("open_drawer")[1], start("close_jar")[1]
    assert_holds(agent.decide(jar | {"instruction": drawer["instruction"]}), jar, "not in view")
    assert agent.decide(drawer).status == "move"


def test_it_holds_for_an_observation_that_disagrees_with_itself(agent):
    seen = start("close_jar")[1]
    seen["cameras"]["front"]["camera_to_world"][2, 3] += 0.06
    assert_holds(agent.decide(seen), seen, "camera 'front'")


@pytest.mark.parametrize("rise", [-0.025, 0.02, 0.028])
def test_on_a_table_that_was_moved_it_still_aims_at_the_object(agent, rise):
    seen = hand_in_view()
    action = agent.decide(seen).action
    agent.reset()
    decision = agent.decide(seen | {"base_pose": seen["base_pose"] - rise * np.eye(7)[2]})
    assert decision.status == "move"
    assert f"table is {1000 * rise:+.0f} mm" in decision.warnings[0]
    np.testing.assert_allclose(decision.action[:3], action[:3], atol=0.002)


def test_a_hold_does_not_open_fingers_that_are_half_closed(agent):
    decision = agent.decide(start("close_jar")[1] | {"gripper_open": 0.56})
    assert (decision.status, decision.action[7]) == ("hold", 0)


def test_act_warns_in_every_episode(agent):
    seen = start("close_jar")[1] | {"instruction": "stop"}
    with warnings.catch_warnings(record=True, action="default") as shown:
        for _ in range(3):
            agent.reset()
            for _ in range(2):
                agent.act(seen)
    assert len(shown) == 3
