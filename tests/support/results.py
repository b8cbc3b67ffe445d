"""Evaluation folders, written by hand."""

import json


def write_results(folder, outcomes, encoding="utf-8", newline="\n", run=None, **fields):
    """`outcomes` are each task's successes, and `fields` go into every line."""
    folder.mkdir()
    lines = [
        json.dumps({"task": task, "episode": index, "success": bool(success), **fields}) + "\n"
        for task, successes in outcomes.items()
        for index, success in enumerate(successes)
    ]
    (folder / "episodes.jsonl").write_text("".join(lines), encoding, newline=newline)
    if run is not None:
        header = {"format": "maniegs-results", "format_version": 1}
        (folder / "run.json").write_text(json.dumps(header | run))
    return folder


def move(missed=0.0, quaternion=(0, 0, 0, 1), **fields):
    """An action, and a gripper that ended so many metres above it."""
    reached = [0.3, 0.1, 0.9 + missed, *quaternion]
    return {"action": [0.3, 0.1, 0.9, 0, 0, 0, 1, 1, 0], "reached": reached} | fields


def report_of(cli, *arguments):
    outcome = cli("report", *arguments, "--format", "json")
    assert outcome.code == 0, outcome.err
    return json.loads(outcome.out)
