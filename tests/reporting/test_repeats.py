"""Results that are given twice must not pass for two training seeds."""

import shutil

import pytest

from tests.reporting.test_manigaussian import TABLE
from tests.support.results import report_of, write_results


def evaluation(folder, successes, checkpoint):
    run = {"checkpoint_sha256": checkpoint, "seeds": {"stack": [0, 1, 2, 3]}}
    return write_results(folder, {"stack": successes}, run=run)


@pytest.mark.parametrize("again", ["a", "latest", "copy", "a/episodes.jsonl", "b/../a"])
def test_a_link_or_a_copy_counts_once(cli, tmp_path, again):
    first = evaluation(tmp_path / "a", [1, 1, 1, 0], "first")
    evaluation(tmp_path / "b", [1, 0, 0, 0], "second")
    (tmp_path / "latest").symlink_to("a")
    shutil.copytree(first, tmp_path / "copy")
    assert report_of(cli, "a", "b", again) == report_of(cli, "a", "b")
    assert "holds the same results as a" in cli("report", "a", again).err


def test_bare_outcomes_count_once_by_a_link_but_twice_by_chance(cli, tmp_path):
    for name in "ab":
        write_results(tmp_path / name, {"stack": [1, 0]})
    (tmp_path / "latest").symlink_to("a")
    assert [run["name"] for run in report_of(cli, "a", "latest", "b")["runs"]] == ["a", "b"]


def test_a_copy_of_a_table_counts_once(cli, tmp_path):
    for name in ("0.csv", "0 (1).csv"):
        (tmp_path / name).write_text(TABLE)
    assert len(report_of(cli, ".")["runs"]) == 1


def test_one_checkpoint_tested_twice_is_paired_but_no_second_seed(cli, tmp_path):
    evaluation(tmp_path / "a", [1, 1, 1, 0], "one")
    evaluation(tmp_path / "b", [1, 1, 0, 0], "one")
    report = report_of(cli, "a", "b")
    assert (report["over_runs"], report["paired"][0]["lost"]) == (None, 1)
    assert "a and b test one checkpoint" in report["notes"][0]
