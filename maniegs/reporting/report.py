"""All figures of a report, and its forms."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from maniegs.base.console import warn
from maniegs.base.errors import InputError
from maniegs.base.files import write_text
from maniegs.evaluation.results import FILES
from maniegs.reporting import comparison, forms
from maniegs.reporting.manigaussian import is_eval_data
from maniegs.reporting.page import html_page
from maniegs.reporting.runs import Run, read_runs
from maniegs.reporting.summary import summarise

Form = Literal["table", "json", "md", "csv", "html"]

_RUN_SUFFIXES = (".safetensors", ".h5", ".jsonl")


def write_up(paths: Sequence[Path], form: Form, published: bool = False) -> str:
    runs = read_runs(paths)
    report = _figures(runs, published)
    for note in report["notes"]:
        warn(note)
    if form == "html":
        return html_page(report, runs)
    if form == "json":
        return json.dumps(report, indent=2)
    return {"table": forms.terminal, "md": forms.markdown, "csv": forms.spreadsheet}[form](report)


def save_report(text: str, out: Path) -> None:
    """It may replace an earlier report, but never what a run has left."""
    if out.is_file() and (out.name in FILES or out.suffix in _RUN_SUFFIXES or is_eval_data(out)):
        raise InputError(f"{out}: holds a run's data, and is no report; choose another --out")
    out.parent.mkdir(parents=True, exist_ok=True)
    write_text(out, text + "\n")


def _figures(runs: Sequence[Run], published: bool) -> dict[str, Any]:
    notes = [f"{run.name}: {note}" for run in runs for note in run.notes]
    notes += [*comparison.other_conditions(runs), *comparison.other_tasks(runs)]
    notes += comparison.mixed_methods(runs)
    beside = comparison.beside_published(runs) if published else None
    if published and (others := [run.name for run in runs if run.simulator != "rlbench"]):
        notes.append(
            f"published rows are RLBench scores, and do not stand beside {', '.join(others)}"
        )
    elif published and beside is None:
        notes.append("these runs share no task with the published rows")
    return {
        "runs": [summarise(run) for run in runs],
        "over_runs": comparison.over_runs(runs) if len(comparison.by_method(runs)) == 1 else None,
        "methods": list(comparison.methods(runs)),
        "paired": list(comparison.paired_tests(runs)),
        "published": beside,
        "notes": notes,
    }
