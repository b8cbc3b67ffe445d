"""Results 2 as they were released, and taking up an evaluation that version 1 began."""

import json
from pathlib import Path

from tests.support.results import report_of

RELEASED = Path(__file__).parent / "results-v2/tabletop"


def test_results_v2_give_the_same_report(cli):
    (run,) = report_of(cli, RELEASED)["runs"]
    (released,) = json.loads((RELEASED / "report.json").read_text())["runs"]
    assert run["causes"]["counts"].pop("stopped") == 0  # only a robot's run has this cause
    assert run.items() >= (released | {"name": "tabletop"}).items()
    assert run["ends"] == {"held": 1, "premature_done": 1}


def test_results_v1_resume(cli):
    evaluate = ["eval", "expert", "--tasks", "open_drawer", "--episodes", 2, "--out", "out"]
    cli(*evaluate)
    run, lines = Path("out/run.json"), Path("out/episodes.jsonl")
    run.write_text(json.dumps(json.loads(run.read_text()) | {"format_version": 1}))
    whole = lines.read_text()
    lines.write_text(whole.splitlines(keepends=True)[0])
    assert (cli(*evaluate).code, lines.read_text()) == (0, whole)
