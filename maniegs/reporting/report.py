"""All figures of a report, and its forms."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from maniegs.base.console import warn
from maniegs.base.errors import InputError
from maniegs.base.files import make_way, write_text
from maniegs.evaluation.results import FILES
from maniegs.reporting import comparison, forms
from maniegs.reporting.manigaussian import is_eval_data
from maniegs.reporting.page import html_page
from maniegs.reporting.published import SOURCES
from maniegs.reporting.runs import Run, read_runs
from maniegs.reporting.summary import summarise

Form = Literal["table", "json", "md", "csv", "html"]

_RUN_SUFFIXES = (".safetensors", ".h5", ".hdf5", ".jsonl")
_REPORT_START = re.compile(  # of each form in turn, or an empty file
    rb'Success, % \(95|\{\s+"runs": \[\s+\{\s+"name"|(\*\*Note:\*\* .*\s+)*### Success, % \(95'
    rb'|"run","simulator","kind",|<!doctype html>[\s\S]{,400}<title>ManiEGS report|\s*\Z'
)
_FORM_OF_SUFFIX: dict[str, Form] = {
    "": "table",
    ".txt": "table",
    ".json": "json",
    ".md": "md",
    ".markdown": "md",
    ".csv": "csv",
    ".htm": "html",
    ".html": "html",
}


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


def save_report(
    paths: Sequence[Path], form: Form | None, published: bool, out: Path, overwrite: bool = False
) -> None:
    """In `form`, or else as the name of `out` asks.

    It replaces an earlier report, any other file only with `overwrite`, and a run's data never.
    """
    expected = _FORM_OF_SUFFIX.get(out.suffix.lower(), form)
    form = form or expected or "table"
    text = write_up(paths, form, published)
    if out.is_file() and _is_data_of_a_run(out.resolve()):
        raise InputError(f"{out}: holds a run's data, and is no report; choose another --out")
    make_way(out, overwrite or (out.is_file() and bool(_REPORT_START.match(out.read_bytes()))))
    write_text(out, text + "\n")
    if form != expected:
        warn(f"{out}: is written as --format {form}, which its name does not suggest")


def _is_data_of_a_run(path: Path) -> bool:
    return path.name in FILES or path.suffix.lower() in _RUN_SUFFIXES or is_eval_data(path)


def _figures(runs: Sequence[Run], published: bool) -> dict[str, Any]:
    notes = [f"{run.name}: {note}" for run in runs for note in run.notes]
    notes += [*comparison.other_conditions(runs), *comparison.other_tasks(runs)]
    notes += comparison.mixed_methods(runs)
    notes += comparison.repeats(runs)
    beside = {
        key: comparison.beside_published(runs, source) if published else None
        for key, source in SOURCES.items()
    }
    known = {source.simulator for source in SOURCES.values()}
    if published and (others := [run.name for run in runs if run.simulator not in known]):
        notes.append(
            "published rows are RLBench scores or Meta-World's, and do not stand beside "
            + ", ".join(others)
        )
    elif published and not any(beside.values()):
        notes.append("these runs share no task with the published rows. Meta-World's need all 50")
    return {
        "runs": [summarise(run) for run in runs],
        "over_runs": comparison.over_runs(runs) if len(comparison.by_method(runs)) == 1 else None,
        "methods": list(comparison.methods(runs)),
        "paired": list(comparison.paired_tests(runs)),
        **beside,
        "notes": notes,
    }
