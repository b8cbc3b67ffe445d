"""An evaluation that is split across machines."""

import pytest

from tests.support.results import report_of

EVALUATE = ["eval", "expert", "--tasks", "turn_tap,open_drawer", "--episodes", 2, "--video"]


def test_report_joins_the_parts_but_not_a_repeat(cli):
    cli(*EVALUATE, "--out", "whole")
    for part in "123":
        cli(*EVALUATE, "--out", part, "--part", f"{part}/3")
    report = report_of(cli, "2", "whole", "3", "1")
    joined, whole = report["runs"]
    assert joined == whole | {"name": "2 + 3 + 1"}
    assert report["notes"] == []
    assert "only 3 of 4 episodes" in cli("report", "1", "2").err
    assert cli("report", "1", "2", "3", "--format", "html").out.count("data:image/gif") == 4


def test_parts_of_different_evaluations_stay_apart(cli):
    cli(*EVALUATE, "--out", "1", "--part", "1/4")
    cli(*EVALUATE, "--out", "2", "--part", "2/4", "--seed", 1)
    assert len(report_of(cli, "1", "2")["runs"]) == 2


@pytest.mark.parametrize("part", ["0/2", "3/2", "1/5", "half"])
def test_a_senseless_part_is_refused(cli, part):
    assert "--part must be I/N" in cli(*EVALUATE, "--out", "out", "--part", part).err
