"""`eval` with a policy of the user's own, imported or served."""

import json
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from agents.loading import load_for_evaluation
from maniegs.evaluation.policies import imported_policy
from maniegs.evaluation.results import read_results
from maniegs.serving.client import ServedActor
from tests.support.results import report_of
from tests.support.serving import served

DOUBTER, FRAGILE = "tests.support.baselines:Doubter", "tests.support.baselines:Fragile"
STOPPER = "tests.support.baselines:Stopper"
ONE = ("--tasks", "open_drawer", "--episodes", 1, "--out")
MINE = """
class Mine:
    cameras = ["front"]
    def reset(self): pass
    def act(self, observation):
        observation.clear()
        {}
"""


@pytest.fixture
def write_module(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write(text):
        (tmp_path / "mine.py").write_text(text)
        sys.modules.pop("mine", None)

    yield write
    sys.modules.pop("mine", None)


def lines_of(folder):
    return sorted(read_results(Path(folder)).episodes, key=lambda e: (e["task"], e["episode"]))


def test_an_exception_fails_its_episode_alone_whether_imported_or_served(cli):
    options = ("--tasks", "open_drawer,close_jar", "--episodes", 2, "--workers", 2, "--out")
    outcome = cli("eval", FRAGILE, *options, "imported")
    assert outcome.code == 0
    assert "counts as failed: KeyError: 'handle' (baselines.py, line" in outcome.err
    with served(imported_policy(FRAGILE), "sesame") as address:
        assert "wants its key" in cli("eval", address, *options, "served").err
        assert cli("eval", address, "--api-key", "sesame", *options, "served").code == 0
    assert (lines := lines_of("imported")) == lines_of("served")
    assert [(line["end"], line["step_confidences"]) for line in lines[::2]] == [
        ("invalid_action", [0.1, 0.2, 0.3]),
        ("policy_error", [0.1]),
    ]
    assert lines[0]["warnings"] == ["It is dark."]


def test_a_stop_ends_its_episode_as_a_failure_of_its_own_kind(cli):
    options = ("--tasks", "open_drawer,close_jar", "--episodes", 1, "--video", "--out")
    table = cli("eval", STOPPER, *options, "imported").out
    with served(imported_policy(STOPPER)) as address:
        cli("eval", address, *options, "served")
    assert (lines := lines_of("imported")) == lines_of("served")
    assert [
        [e[key] for key in ("success", "end", "steps", "detail", "confidence")] for e in lines
    ] == [
        [False, "premature_done", 1, None, 0.8],
        [False, "held", 0, "I see no drawer.", 0.2],
    ]
    causes = report_of(cli, "imported")["runs"][0]["causes"]
    assert {(f["kind"], f["step"]) for f in causes["failures"]} == {
        ("held", 1),
        ("premature_done", 2),
    }
    assert causes["unexplained"] == 0
    assert "episode 0: step 1: I see no drawer." in table
    page = cli("report", "imported", "--format", "html").out
    assert "<b>The policy held still:</b> step 1: I see no drawer." in page


def test_a_served_checkpoint_gives_the_results_of_the_file(cli, tiny_run, demos):
    cli("eval", tiny_run, "--data", demos, *ONE, "file")
    with served(load_for_evaluation(tiny_run, "cpu")) as address:
        assert "trained on 1 of these 1" in cli("eval", address, "--data", demos, *ONE, "ws").err
        assert cli("eval", address, "--data", demos, *ONE, "file").code == 0
    assert lines_of("file") == lines_of("ws")


@pytest.mark.parametrize(
    ("body", "detail"),
    [
        ("return None", "its action has shape [], expected [9]"),
        ("return [float('nan')] * 9", "not finite"),
        ("return [0] * 9", "unit quaternion"),
        ("raise SystemExit", "SystemExit (mine.py, line 7)"),
        ("import json; json.loads('')", "(mine.py, line 7)"),
    ],
)
def test_a_policy_in_the_current_folder_is_told_what_it_did_wrong(cli, write_module, body, detail):
    write_module(MINE.format(body))
    assert cli("eval", "mine:Mine", "--video", *ONE, "out").code == 0
    (line,) = lines_of("out")
    assert line["end"] == "policy_error" and detail in line["detail"]
    assert "confidence" not in line


@pytest.mark.parametrize(
    ("name", "text", "phrase"),
    [
        ("mien:Mine", "", "No module named 'mien'"),
        ("mine.py:Mine", "", "without .py"),
        ("mine:Other", "", "has no attribute 'Other'"),
        ("mine:make", "make = dict", "a dict with no cameras, reset, act"),
        ("mine:make", "def make():\n    open('weights')", "'weights' (mine.py, line 2)"),
        ("mine:Mine", MINE.replace('["front"]', '"front"'), "must be a list of names"),
        ("mine:Mine", MINE.replace("front", "wrist"), "unknown tabletop camera 'wrist'"),
    ],
)
def test_a_policy_that_cannot_be_loaded_counts_nothing(cli, write_module, name, text, phrase):
    write_module(text)
    outcome = cli("eval", name, *ONE, "out")
    assert outcome.code == 2 and phrase in outcome.err
    assert not Path("out").exists()


def test_only_the_same_policy_resumes_a_folder(cli, write_module):
    write_module(MINE.format("pass"))
    assert cli("eval", "mine:Mine", *ONE, "out").code == 0
    again = cli("eval", "mine:Mine", *ONE, "out")
    assert again.code == 0 and "counts as failed" not in again.err
    write_module(MINE.format("return 1"))
    for other in ("mine:Mine", DOUBTER, "expert"):
        assert "other settings" in cli("eval", other, *ONE, "out").err


@pytest.mark.parametrize(("noise", "code"), [("0", 2), ("random.random() / 10", 0)])
def test_other_weights_do_not_resume_a_folder_though_a_random_policy_does(
    cli, write_module, noise, code
):
    x = f"5 + float(Path('weights').read_text()) + {noise}"
    header = "import random\nfrom pathlib import Path"
    write_module(header + MINE.format(f"return [{x}, 0, 1, 0, 1, 0, 0, 1, 0]"))
    Path("weights").write_text("0.3")
    assert [cli("eval", "mine:Mine", *ONE, "out").code for _ in range(2)] == [0, 0]
    Path("weights").write_text("0.305")
    outcome = cli("eval", "mine:Mine", *ONE, "out")
    assert (outcome.code, "no longer acts as it did" in outcome.err) == (code, bool(code))


def test_another_programs_run_json_is_not_replaced(cli):
    Path("run.json").write_text('{"learning_rate": 0.1}')
    outcome = cli("eval", "expert", *ONE, ".")
    assert outcome.code == 2 and "run.json: not a maniegs-results file" in outcome.err
    assert Path("run.json").read_text() == '{"learning_rate": 0.1}'


def test_a_server_that_names_no_hash_is_known_by_its_address(cli):
    nameless = replace(imported_policy(DOUBTER), source_sha256=None, method=None)
    with served(nameless) as first, served(nameless) as second:
        assert cli("eval", first, *ONE, "out").code == 0
        assert f"policy was {first}, now {second}" in cli("eval", second, *ONE, "out").err
    assert json.loads(Path("out/run.json").read_text())["method"] == first


def test_a_lost_connection_stops_the_run_and_fails_no_episode(cli, monkeypatch):
    options = ("--tasks", "open_drawer", "--episodes", 2, "--out", "out")
    decide, steps = ServedActor.decide, iter(range(99))

    def unplugged(actor, observation):
        if next(steps) == 4:  # in the second episode
            actor._connection.close()
        return decide(actor, observation)

    monkeypatch.setattr(ServedActor, "decide", unplugged)
    with served(imported_policy(DOUBTER)) as address:
        outcome = cli("eval", address, *options)
        assert outcome.code == 2 and "cannot reach the policy" in outcome.err
        assert len(lines_of("out")) == 1
        assert cli("eval", address, *options).code == 0
    assert [line["steps"] for line in lines_of("out")] == [3, 3]
