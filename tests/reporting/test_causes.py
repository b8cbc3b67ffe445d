"""Failures whose cause is known, because the test brings it about."""

import csv
import json
from io import StringIO

import gymnasium
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from envs.evaluate import evaluate_in
from envs.tabletop.simulator import Tabletop
from maniegs.data.dataset import read_dataset
from maniegs.evaluation.rollout import Rules
from tests.support.results import move, report_of, write_results

DRAWER = ["--tasks", "open_drawer", "--episodes", 1]


class CrookedArm(Tabletop):
    """Ends 4 cm above every pose that it is sent to."""

    def make(self, *arguments):
        env = super().make(*arguments)
        return gymnasium.wrappers.TransformAction(env, lambda a: a + 0.04 * np.eye(9)[2], None)


def failures_of(cli, folder):
    found = report_of(cli, folder)["runs"][0]["causes"]["failures"]
    return [(each["kind"], each["step"]) for each in found]


def test_results_hold_each_action_and_where_the_gripper_ended(cli, demos, tmp_path):
    simulator = CrookedArm()
    trials = simulator.choose_trials("open_drawer", 1, demos, 0, "test")
    evaluate_in(simulator, trials, None, tmp_path / "out", Rules(keyframes=True))
    line = json.loads((tmp_path / "out/episodes.jsonl").read_text())
    demo, first = read_dataset(demos / "open_drawer")[0], line["moves"][0]
    assert len(line["moves"]) == line["steps"] == 25
    assert first["action"][:3] == pytest.approx(demo.commanded[demo.keyframes[0], :3], abs=1e-5)
    assert np.subtract(first["reached"], first["action"][:7])[:3] == pytest.approx(
        [0, 0, 0.04], abs=1e-3
    )
    assert (first["finger_gap_m"], first["from_demo_m"]) == pytest.approx((0.08, 0), abs=1e-3)
    assert failures_of(cli, "out") == [("not_reached", 1)]
    table = cli("report", "out").out
    assert "the arm did not get there | episode 0: step 1 ended 40 mm and 0° from its aim" in table


@pytest.mark.parametrize(
    ("policy", "stored", "cause"),
    [
        ("Still", False, ("wrong_place", None)),
        ("Still", True, ("wrong_place", 1)),
        ("Doubter", False, ("refused", 3)),
    ],
)
def test_a_sound_arm_is_not_blamed(cli, demos, policy, stored, cause):
    scenes = ["--data", demos] if stored else []
    cli("eval", f"tests.support.baselines:{policy}", *DRAWER, *scenes, "--out", "out")
    assert failures_of(cli, "out") == [cause]


TURNED = [*Rotation.from_euler("z", 15, degrees=True).as_quat()]


@pytest.mark.parametrize(
    ("moves", "end", "causes"),
    [
        ([move(), move(missed=0.05), move(from_demo_m=0.2)], "step_limit", [("not_reached", 2)]),
        ([move(from_demo_m=0.2), move(missed=0.05)], "step_limit", [("wrong_place", 1)]),
        ([move(missed=0.05, from_demo_m=0.2)], "step_limit", [("wrong_place", 1)]),
        ([move(missed=0.05), move()], "invalid_action", [("not_reached", 1)]),
        ([move(), move(missed=0.5)], "invalid_action", [("refused", 2)]),
        ([move(), move(missed=0.5)], "task_failed", [("wrong_place", None)]),
        ([move(quaternion=TURNED)], "step_limit", [("not_reached", 1)]),
        ([move(quaternion=[0, 0, 0, -1], missed=0.005)], "step_limit", [("wrong_place", None)]),
        ([move(reached=None)], "step_limit", []),
        ([move(missed=0.05)], "held", [("held", 2)]),
        ([], "premature_done", [("premature_done", 1)]),
        ([move()], "simulator_fault", []),
        ([move()], "policy_error", []),
    ],
)
def test_the_first_thing_to_go_wrong_is_the_cause(cli, tmp_path, moves, end, causes):
    write_results(tmp_path / "out", {"a": [0]}, moves=moves, end=end)
    assert failures_of(cli, "out") == causes


def test_misses_in_successes_are_told_but_are_no_failures(cli, tmp_path):
    write_results(tmp_path / "out", {"a": [1, 0, 1]}, moves=[move(missed=0.05), move()])
    assert "the arm also missed a pose in 2 of 2 successes" in cli("report", "out").out
    rows = csv.DictReader(StringIO(cli("report", "out", "--format", "csv").out))
    counts = {row["name"]: row["episodes"] for row in rows if row["kind"] == "cause"}
    assert counts.pop("not_reached") == "1" and set(counts.values()) == {"0"}


def test_results_without_moves_resume_and_get_no_made_up_cause(cli, tmp_path):
    evaluate = ["eval", "tests.support.baselines:Doubter", *DRAWER[:-1], 2, "--out", "out"]
    cli(*evaluate)
    path = tmp_path / "out/episodes.jsonl"
    old = json.loads(path.read_text().splitlines()[0])
    del old["moves"]
    path.write_text(json.dumps(old) + "\n")
    assert report_of(cli, "out")["runs"][0]["causes"] is None
    assert "hold no moves: 1" in cli(*evaluate).out
    assert failures_of(cli, "out") == [("refused", 3)]


@pytest.mark.parametrize(
    ("moves", "message"),
    [
        (3, "'moves' cannot be 3"),
        ([move(), 7], "'action' of move 2 must be 9 numbers"),
        ([move(reached=[0, 1])], "'reached' of move 1 must be 7 numbers"),
        ([move(from_demo_m=float("nan"))], "'from_demo_m' of move 1 must be a number"),
    ],
)
def test_a_wrong_move_is_named(cli, tmp_path, moves, message):
    outcome = cli("report", write_results(tmp_path / "out", {"a": [0]}, moves=moves))
    assert outcome.code == 2
    assert f"episodes.jsonl, line 1: {message}" in outcome.err
