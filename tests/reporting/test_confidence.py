import json

import numpy as np
import pytest
from scipy.stats import mannwhitneyu

from maniegs.reporting.confidence import auroc
from tests.support.results import report_of, write_results


def test_auroc_is_mann_and_whitneys_statistic():
    rng = np.random.default_rng(0)
    hits, misses = rng.integers(2, 9, 40), rng.integers(0, 6, 15)
    assert auroc(hits, misses) == pytest.approx(mannwhitneyu(hits, misses).statistic / 600)
    assert auroc(hits, []) is None


def test_the_report_sets_success_beside_confidence(cli, tmp_path):
    outcomes = [(0.2, False), (0.45, True), (0.5, False), (0.95, True), (1, True)]
    lines = [
        {"task": "a", "episode": index, "success": success, "confidence": confidence}
        for index, (confidence, success) in enumerate(outcomes)
    ]
    lines[0]["warnings"] = ["Nothing is <b>red</b>."]
    (tmp_path / "episodes.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    figures = report_of(cli, tmp_path)["runs"][0]["confidence"]
    assert figures["auroc"] == pytest.approx(5 / 6)
    assert {name: (band["episodes"], band["rate"]) for name, band in figures["bands"].items()} == {
        "0.0 to 0.5": (2, 50),
        "0.5 to 0.7": (1, 0),
        "0.9 to 1.0": (2, 100),
        "with a warning": (1, 0),
    }
    assert "in 83% of such pairs" in cli("report", tmp_path).out
    assert '"confidence","0.9 to 1.0",100' in cli("report", tmp_path, "--format", "csv").out
    assert "Nothing is &lt;b&gt;red" in cli("report", tmp_path, "--format", "html").out


def test_results_without_confidence_have_no_such_table(cli, tmp_path):
    assert "confidence" not in cli("report", write_results(tmp_path / "a", {"a": [1, 0]})).out


@pytest.mark.parametrize("confidence", ["high", None, 80, float("nan")])
def test_a_confidence_that_is_no_probability_is_refused(cli, tmp_path, confidence):
    outcome = cli("report", write_results(tmp_path / "a", {"a": [1]}, confidence=confidence))
    assert outcome.code == 2
    assert "line 1: 'confidence'" in outcome.err


def test_an_episodes_confidence_is_that_of_its_least_sure_step(cli, tmp_path):
    doubter = "tests.support.baselines:Doubter"
    outcome = cli("eval", doubter, "--tasks", "open_drawer", "--episodes", 1, "--out", "out")
    line = json.loads((tmp_path / "out/episodes.jsonl").read_text())
    assert (line["step_confidences"], line["confidence"]) == ([0.1, 0.2, 0.3], 0.1)
    assert "Did low confidence go with failure?" in outcome.out


def test_the_mean_that_version_1_stored_gives_way_to_the_lowest(cli, tmp_path):
    write_results(tmp_path / "old", {"a": [0]}, run={}, confidence=0.75, step_confidences=[1, 0.5])
    assert list(report_of(cli, "old")["runs"][0]["confidence"]["bands"]) == ["0.5 to 0.7"]
