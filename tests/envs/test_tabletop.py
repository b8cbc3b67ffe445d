import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from envs.tabletop.tasks import PAPER_TASKS, TASKS
from maniegs.evaluation.rollout import roll_out
from maniegs.geometry.depth import unproject
from maniegs.geometry.poses import transform_points
from tests.support.scripted import Scripted

GRASPING = [
    task for task in PAPER_TASKS if task not in ("push_buttons", "slide_block_to_color_target")
]


def make(task, **settings):
    return gymnasium.make("maniegs/Tabletop-v0", task=task, **settings)


def succeeds(env, actions):
    return any(env.step(action)[1] for action in actions)


def plan(env, variation):
    env.reset(seed=1, options={"variation": variation})
    return env.unwrapped.expert_actions()


@pytest.mark.filterwarnings("ignore:.*symmetric and normalized")
@pytest.mark.parametrize("task", TASKS)
def test_gymnasiums_checker_passes(task):
    check_env(make(task).unwrapped)


@pytest.mark.parametrize("task", TASKS)
def test_the_expert_succeeds_with_its_last_action(task):
    env = make(task)
    for seed in range(8):
        rollout = roll_out(env, Scripted(env), seed)
        assert rollout.success
        assert len(rollout.actions) == len(env.unwrapped.expert_actions())


@pytest.mark.parametrize("task", GRASPING)
def test_the_experts_path_fails_without_a_grip(task):
    env = make(task)
    assert not succeeds(env, [[*action[:7], 1, action[8]] for action in plan(env, 0)])


def test_another_drawer_does_not_count():
    env = make("open_drawer")
    for_the_top_one = plan(env, 2)
    plan(env, 0)
    assert not succeeds(env, for_the_top_one)


def test_buttons_count_only_in_their_order():
    env = make("push_buttons")
    actions = plan(env, 1)
    assert not succeeds(env, actions[2:] + actions[:2])
    assert succeeds(env, actions[2:])


def test_the_table_stops_the_gripper():
    env = make("open_drawer")
    env.reset(seed=0)
    sideways = [0.3, 0.4, 0.753, 0, 0.5**0.5, 0, 0.5**0.5, 1, 1]  # the hand is 6 cm thick
    assert env.step(sideways)[0]["gripper_pose"][2] > 0.757


def test_both_cameras_see_the_table_at_its_height():
    observation, _ = make("push_buttons", cameras=["front", "left_shoulder"]).reset(seed=0)
    for view in observation["cameras"].values():
        points = transform_points(
            view["camera_to_world"], unproject(view["depth"], view["intrinsics"])
        )
        assert np.median(points[-30:, 30:-30, 2]) == pytest.approx(0.75, abs=1e-5)


@pytest.mark.parametrize(
    "action", [[0.3, 0, 0.5, 0, 1, 0, 0, 1, 0], [0.3, 0, 1, 0, 2, 0, 0, 1, 0], [np.nan] * 9, [0.3]]
)
def test_an_invalid_action_ends_the_episode(action):
    env = make("close_jar")
    env.reset(seed=0)
    *outcome, info = env.step(action)[1:]
    assert (*outcome, info["end"]) == (0, True, False, "invalid_action")


def test_standing_still_runs_into_the_step_limit():
    env = make("close_jar")
    still = [*env.reset(seed=0)[0]["gripper_pose"].round(3), 1, 0]
    outcomes = [env.step(still)[1:] for _ in range(25)]
    assert outcomes[-2:] == [(0, False, False, {}), (0, False, True, {"end": "step_limit"})]
