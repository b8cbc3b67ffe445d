"""Naming runs, and averaging only those of one method."""

from dataclasses import replace

import pytest

from agents.loading import _method
from maniegs.training.checkpoint import read_checkpoint
from tests.support.results import report_of, write_results


@pytest.fixture
def runs(tmp_path):
    for name, successes, method in [("s0", 4, "x"), ("s1", 2, "x"), ("still", 0, "mine:Still")]:
        outcomes = {"a": [index < successes for index in range(4)]}
        write_results(tmp_path / name, outcomes, run={"method": method})


def test_a_baseline_is_not_averaged_with_the_seeds_of_another_method(cli, runs):
    report = report_of(cli, "still", "s0", "s1")
    (method,) = report["methods"]
    assert (method["runs"], method["mean"], report["over_runs"]) == (["s0", "s1"], 75, None)
    assert "seeds of one method" not in cli("report", "still", "s0").out


def test_the_expert_of_an_earlier_release_is_not_averaged_with_its_checkpoints(cli, tmp_path):
    for policy in ("expert", "step-1.safetensors"):
        write_results(tmp_path / policy, {"a": [1]}, run={"policy": policy})
    assert report_of(cli, "expert", "step-1.safetensors")["methods"] == []


def test_names_label_runs_and_group_them_in_every_form(cli, runs):
    arguments = "baseline=still", "ours=s[0-9]"
    report = report_of(cli, *arguments)
    assert [run["name"] for run in report["runs"]] == ["baseline", "ours/s0", "ours/s1"]
    assert [(method["name"], method["mean"]) for method in report["methods"]] == [("ours", 75)]
    assert [test["baseline"] for test in report["paired"]] == ["baseline"] * 2
    for form in ("table", "md", "html"):
        assert "ours: mean ± sd" in cli("report", *arguments, "--format", form).out
    assert '"ours","","over runs","mean",75.0' in cli("report", *arguments, "--format", "csv").out


def test_names_overrule_what_the_runs_record(cli, runs):
    assert report_of(cli, "a=s0", "b=s1")["methods"] == []
    report = report_of(cli, "all=s0", "all=still")
    assert report["over_runs"]["mean"] == 50
    assert "differ in more than their training seed" in report["notes"][0]


def test_a_folder_may_have_an_equals_sign_in_its_name(cli, tmp_path):
    write_results(tmp_path / "lr=0.1", {"a": [1]})
    names = [run["name"] for run in report_of(cli, "lr=0.1", "fast=lr=0.1")["runs"]]
    assert names == ["lr=0.1", "fast"]
    assert "missing*: no such folder" in cli("report", "ours=missing*").err


def test_checkpoints_are_of_one_method_if_only_their_seeds_differ(tiny_run):
    first = read_checkpoint(tiny_run)
    config = first.description["config"]

    def method(**changes):
        return _method(replace(first, description=first.description | changes))

    assert method(config=config | {"seed": 7}) == method()
    others = [method(config=config | {"loss": {}}), method(data="other"), method(init="a hash")]
    assert len({method(), *others, _method(replace(first, step=1))}) == 5
