import json

import pytest

from tests.support.results import write_results


@pytest.mark.parametrize("saved_as", [(), ("utf-8-sig", "\r\n")])
def test_the_mean_is_over_tasks(cli, tmp_path, saved_as):
    write_results(tmp_path / "mine", {"a": [1, 1, 1, 0], "b": [0, 1]}, *saved_as)
    (run,) = json.loads(cli("report", "mine", "--format", "json").out)["runs"]
    assert (run["name"], run["mean"]) == ("mine", 62.5)
    assert run["interval"][0] < 62.5 < run["interval"][1]
    assert {task: (row["rate"], row["episodes"]) for task, row in run["tasks"].items()} == {
        "a": (75, 4),
        "b": (50, 2),
    }


def test_names_stay_text_and_other_tasks_are_pointed_out(cli, tmp_path):
    write_results(tmp_path / "[bold]one", {"[red]a:smile:": [1]})
    write_results(tmp_path / "two", {"b": [0]})
    outcome = cli("report", "[bold]one", "two")
    assert "[bold]one" in outcome.out
    assert "[red]a:smile:" in outcome.out
    assert "different tasks" in outcome.err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("oops", "is not JSON"),
        ('{"task": "a", "episode": 1, "success": "no"}', "needs 'success', as bool"),
        ('{"task": "a", "episode": 0, "success": false}', "repeats an earlier episode"),
    ],
)
def test_a_wrong_line_is_named(cli, tmp_path, line, message):
    with (write_results(tmp_path / "mine", {"a": [1]}) / "episodes.jsonl").open("a") as file:
        print(line, file=file)
    outcome = cli("report", "mine")
    assert outcome.code == 2
    assert f"episodes.jsonl, line 2: {message}" in outcome.err
