import pytest

from maniegs.reporting.published import RLBENCH_18, TASKS
from tests.support.results import report_of, write_results

RLBENCH, TABLETOP = ({"simulator": {"name": name}} for name in ("rlbench", "tabletop"))


def test_seeds_have_a_mean_and_a_spread(cli, tmp_path):
    write_results(tmp_path / "0", {"a": [1, 1], "b": [1, 0]})
    write_results(tmp_path / "1", {"a": [1, 0], "b": [0, 0]})
    over = report_of(cli, "0", "1")["over_runs"]
    assert (over["mean"], over["sd"]) == (50, pytest.approx(25 * 2**0.5))
    assert over["tasks"]["a"]["mean"] == 75


def test_the_paired_test_counts_the_episodes_that_changed(cli, tmp_path):
    write_results(tmp_path / "old", {"a": [0] * 7 + [1] * 13})
    write_results(tmp_path / "new", {"a": [1] * 7 + [0] + [1] * 12, "b": [1]})
    (test,) = report_of(cli, "old", "new")["paired"]
    assert test.items() >= {"run": "new", "episodes": 20, "gained": 7, "lost": 1}.items()
    assert (test["difference"], test["p"]) == (30, pytest.approx(2 * (1 + 8) / 2**8))


def test_runs_in_other_scenes_are_not_paired(cli, tmp_path):
    for seed in (1, 2):
        write_results(tmp_path / str(seed), {"a": [1]}, seed=seed)
    assert report_of(cli, "1", "2")["paired"] == []


@pytest.mark.parametrize(
    ("other", "phrase"),
    [
        (TABLETOP, "differ in simulator"),
        (RLBENCH | {"protocol": {"max_steps": 15}}, "max_steps: 25 in one; 15 in two"),
        (RLBENCH | {"departures": ["release_fix"]}, "none in one; release_fix in two"),
    ],
)
def test_runs_under_other_conditions_are_named_and_not_averaged(cli, tmp_path, other, phrase):
    write_results(tmp_path / "one", {"a": [1]}, run=RLBENCH | {"protocol": {"max_steps": 25}})
    write_results(tmp_path / "two", {"a": [0]}, run=other)
    assert report_of(cli, "one", "two")["over_runs"] is None
    for form in ("json", "md", "csv", "html"):
        outcome = cli("report", "one", "two", "--format", form)
        assert phrase in outcome.out and phrase in outcome.err


def test_a_missing_task_is_named_in_the_mean_and_in_its_group(cli, tmp_path):
    planned = {"episodes": {"push_buttons": 2, "meat_off_grill": 2}}
    write_results(tmp_path / "half", {"push_buttons": [1, 0]}, run=planned)
    report = report_of(cli, "half")
    assert "leaves out meat_off_grill" in report["notes"][-1]
    assert report["runs"][0]["groups"]["Planning"]["missing"] == ["meat_off_grill"]


@pytest.mark.parametrize(
    ("left_out", "paper", "manigaussian"),
    [((), 50.4, 44.8), (("meat_off_grill", "turn_tap"), 46.5, 41.5)],
)
def test_published_rows_cover_the_runs_tasks(cli, tmp_path, left_out, paper, manigaussian):
    outcomes = {task: [1] for task in TASKS if task not in left_out}
    write_results(tmp_path / "mine", outcomes, run=RLBENCH)
    methods = report_of(cli, "mine", "--published")["published"]["methods"]
    means = {method["name"]: method["mean"] for method in methods}
    assert (means["E3DGS"], means["ManiGaussian"]) == (paper, manigaussian)


def test_a_run_of_fifteen_tasks_stands_beside_the_hundred_demo_policies(cli, tmp_path):
    outcomes = {task: [1, 0] for task in RLBENCH_18.tasks}
    outcomes |= {task: [1, 1] for task in RLBENCH_18.further_tasks}
    write_results(tmp_path / "mine", outcomes, run=RLBENCH)
    beside = report_of(cli, "mine", "--published")["published_rlbench_18"]
    (mine,), methods = beside["runs"], {method["name"]: method for method in beside["methods"]}
    assert (mine["mean"], mine["mean_of_all"]) == (50, pytest.approx((7 * 50 + 8 * 100) / 15))
    assert methods["SAM2Act"]["mean_of_all"] == 86.3
    assert methods["RVT-2"]["tasks"]["place_shape_in_shape_sorter"] == 35


def test_the_mean_of_fifteen_is_withheld_from_a_run_of_fewer(cli, tmp_path):
    write_results(tmp_path / "mine", {"stack_cups": [1]}, run=RLBENCH)
    report = report_of(cli, "mine", "--published")
    assert report["published"] is None
    assert not any("share no task" in note for note in report["notes"])
    assert report["published_rlbench_18"]["methods"][-1] == {
        "name": "BridgeVLA++",
        "mean": 98.4,
        "tasks": {"stack_cups": 98.4},
    }


def test_published_rows_never_stand_beside_the_tabletop(cli, tmp_path):
    write_results(tmp_path / "mine", {"close_jar": [1]}, run=TABLETOP)
    report = report_of(cli, "mine", "--published")
    assert report["published"] is None
    assert "do not stand beside mine" in report["notes"][0]
