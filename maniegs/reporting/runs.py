"""The runs that a report covers, whichever program wrote them."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from maniegs.errors import InputError
from maniegs.evaluation.results import read_results
from maniegs.reporting.intervals import Score
from maniegs.reporting.manigaussian import read_eval_data


@dataclass(frozen=True, eq=False)
class Run:
    name: str
    scores: dict[str, Score]  # by task
    settings: dict[str, Any]  # as in run.json; may be empty
    notes: list[str]  # what a reader of its figures must know
    episodes: list[dict[str, Any]] = field(default_factory=list)  # none in a table of rates
    folder: Path | None = None

    @property
    def simulator(self) -> str | None:
        name: str | None = self.settings.get("simulator", {}).get("name")
        return name


def read_runs(paths: Sequence[Path]) -> list[Run]:
    """Folders that `eval` wrote, ManiGaussian's CSV files, or folders of those."""
    sources = [source for path in paths for source in _tables_in(path) or [path]]
    runs = [_table(path) if _is_table(path) else _evaluation(path) for path in sources]
    if len({run.name for run in runs}) < len(runs):
        return [replace(run, name=str(path)) for run, path in zip(runs, sources, strict=True)]
    return runs


def _is_table(path: Path) -> bool:
    return path.suffix.lower() in (".csv", ".tsv") and not path.is_dir()


def _tables_in(folder: Path) -> list[Path]:
    if not folder.is_dir() or (folder / "episodes.jsonl").exists():
        return []
    return sorted(path for path in folder.glob("[!.]*") if _is_table(path))


def _table(path: Path) -> Run:
    name = _folder_name(path.parent) if path.stem.lower() == "eval_data" else path.stem
    step, scores, empty = read_eval_data(path)
    notes = [_left_out(empty)] if empty else []
    return Run(name, scores, {"simulator": {"name": "rlbench"}, "step": step}, notes)


def _evaluation(path: Path) -> Run:
    results = read_results(path)
    if not results.episodes:
        raise InputError(f"{results.folder}: holds no finished episode")
    planned = results.run.get("episodes", {})
    # Workers finish in any order.
    order = {task: place for place, task in enumerate(planned)}
    lines = sorted(results.episodes, key=lambda line: order.get(line["task"], len(order)))
    outcomes = defaultdict(list)
    for line in lines:
        outcomes[line["task"]].append(line["success"])
    notes = []
    if len(lines) < sum(planned.values()):
        notes.append(f"only {len(lines)} of {sum(planned.values())} episodes have run")
    if missing := [task for task in planned if task not in outcomes]:
        notes.append(_left_out(missing))
    scores = {task: Score(fmean(successes), len(successes)) for task, successes in outcomes.items()}
    return Run(_folder_name(results.folder), scores, results.run, notes, lines, results.folder)


def _left_out(tasks: Sequence[str]) -> str:
    return f"the mean leaves out {', '.join(tasks)}, for which there is no result"


def _folder_name(folder: Path) -> str:
    return Path(os.path.abspath(folder)).name
