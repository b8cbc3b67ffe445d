"""Who ends an episode, how it is judged then, and which paths are followed."""

import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from agents import Decision
from envs.expert import Expert
from envs.simulators import find_simulator
from maniegs.data.episode import SceneSeed
from maniegs.data.observation import holding_action
from maniegs.evaluation.guard import Guarded
from maniegs.evaluation.rollout import Rules, roll_out

TABLETOP = find_simulator("tabletop")


@cache
def demo_of(task):
    return TABLETOP.demonstrate(TABLETOP.make(task, ["front"]), SceneSeed("tabletop", task, 0))


def ending(task, actor, **rules):
    rollout = roll_out(TABLETOP.make(task, ["front"]), actor, 0, None, Rules(**rules))
    return rollout.info["end"], rollout.solved_after


class Replay:
    cameras = ()

    def __init__(self, *decisions):
        self._decisions = decisions

    def reset(self):
        self._left = list(self._decisions)

    def decide(self, seen):
        return self._left.pop(0) if self._left else Decision(holding_action(seen), 1, [], "done")


def steps(*numbers):
    return [Decision(demo_of("open_drawer").command(n), None, []) for n in numbers]


@pytest.mark.parametrize(
    ("numbers", "expected"),
    [
        ((0, 1, 2), ("success", 3)),
        ((0, 1), ("premature_done", None)),
        ((0, 1, 2, 1), ("undone", 3)),
        ((0, 1, *[2] * 23), ("success", 3)),
        ((0, 1, *[2] * 24), ("never_done", 3)),
        ((0,) * 26, ("step_limit", None)),
    ],
)
def test_the_task_is_judged_when_the_policy_stops(numbers, expected):
    assert ending("open_drawer", Replay(*steps(*numbers)), until_done=True) == expected


@pytest.mark.parametrize("task", ["open_gate", "wipe_board"])
def test_these_tasks_need_their_paths(task):
    expert = Expert(demo_of(task), stops=True)
    assert ending(task, expert, until_done=True)[0] == "success"
    assert ending(task, expert, until_done=True, keyframes=True)[0] == "premature_done"


def test_a_wipe_needs_what_was_commanded_and_not_what_was_reached():
    expert = Expert(replace(demo_of("wipe_board"), commanded=None), stops=True)
    assert ending("wipe_board", expert, until_done=True)[0] == "premature_done"


def test_a_path_that_does_not_begin_at_the_gripper_is_the_policys_error():
    action = demo_of("open_drawer").command(0)
    leap = Decision(action, None, [], path=np.array([[0, *action[:8]], [1, *action[:8]]]))
    assert ending("open_drawer", Guarded(Replay(leap)))[0] == "policy_error"


def test_results_say_how_the_arm_moved_and_who_ended_the_episodes(cli):
    common = ["eval", "expert", "--tasks", "open_gate", "--episodes", 1, "--until-done"]
    paths, keyframes = cli(*common, "--out", "a"), cli(*common, "--keyframes", "--out", "b")
    assert "3 of 3 moves followed the policy's path" in paths.out
    assert "the moves were keyframes" in keyframes.out
    assert "1 stopped too early, and 0 never stopped" in keyframes.out
    runs = json.loads(cli("report", "a", "b", "--format", "json").out)["runs"]
    assert [run["departures"] for run in runs] == [["until done", "paths"], ["until done"]]
    assert "keyframes was True" in cli(*common, "--out", "b").err
    assert "until_done was True" in cli(*common[:-1], "--out", "a").err
