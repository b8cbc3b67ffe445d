"""The runs that a report covers, whichever program wrote them."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

from maniegs.base.errors import InputError
from maniegs.evaluation.results import Results, plan_of, read_results
from maniegs.reporting.intervals import Score
from maniegs.reporting.manigaussian import read_eval_data


@dataclass(frozen=True, eq=False)
class Run:
    name: str
    scores: dict[str, Score]  # by task
    settings: dict[str, Any]  # as in run.json; may be empty
    notes: list[str]  # what a reader of its figures must know
    episodes: list[dict[str, Any]] = field(default_factory=list)  # none in a table of rates
    folders: list[Path] = field(default_factory=list)  # several, if it ran in parts

    @property
    def simulator(self) -> str | None:
        name: str | None = self.settings.get("simulator", {}).get("name")
        return name


def read_runs(paths: Sequence[Path]) -> list[Run]:
    """Folders that `eval` wrote, ManiGaussian's CSV files, or folders of those."""
    sources = [source for path in paths for source in _tables_in(path) or [path]]
    short = [_short_name(path) for path in sources]
    names = short if len(set(short)) == len(short) else list(map(str, sources))
    found: list[Run | list[tuple[str, Results]]] = []
    for name, path in zip(names, sources, strict=True):
        if _is_table(path):
            found.append(_table(name, path))
            continue
        if not (results := read_results(path)).episodes:
            raise InputError(f"{results.folder}: holds no finished episode")
        for parts in found:
            if isinstance(parts, list) and all(_complements(results, part) for _, part in parts):
                parts.append((name, results))
                break
        else:
            found.append([(name, results)])
    return [_evaluation(each) if isinstance(each, list) else each for each in found]


def _complements(first: Results, second: Results) -> bool:
    """Whether they hold different episodes of one evaluation. Its checkpoint may lie anywhere."""
    ours, theirs = ({(e["task"], e["episode"]) for e in r.episodes} for r in (first, second))
    return "seeds" in first.run and plan_of(first.run) == plan_of(second.run) and not ours & theirs


def _is_table(path: Path) -> bool:
    return path.suffix.lower() in (".csv", ".tsv") and not path.is_dir()


def _tables_in(folder: Path) -> list[Path]:
    if not folder.is_dir() or (folder / "episodes.jsonl").exists():
        return []
    return sorted(path for path in folder.glob("[!.]*") if _is_table(path))


def _table(name: str, path: Path) -> Run:
    step, scores, empty = read_eval_data(path)
    notes = [_left_out(empty)] if empty else []
    return Run(name, scores, {"simulator": {"name": "rlbench"}, "step": step}, notes)


def _evaluation(named_parts: list[tuple[str, Results]]) -> Run:
    names, parts = zip(*named_parts, strict=True)
    planned = parts[0].run.get("episodes", {})
    # Workers finish in any order.
    order = {task: place for place, task in enumerate(planned)}
    lines = [line for part in parts for line in part.episodes]
    lines.sort(key=lambda line: order.get(line["task"], len(order)))
    outcomes = defaultdict(list)
    for line in lines:
        outcomes[line["task"]].append(line["success"])
    notes = []
    if len(lines) < sum(planned.values()):
        notes.append(f"only {len(lines)} of {sum(planned.values())} episodes have run")
    if missing := [task for task in planned if task not in outcomes]:
        notes.append(_left_out(missing))
    scores = {task: Score(fmean(successes), len(successes)) for task, successes in outcomes.items()}
    return Run(" + ".join(names), scores, parts[0].run, notes, lines, [p.folder for p in parts])


def _left_out(tasks: Sequence[str]) -> str:
    return f"the mean leaves out {', '.join(tasks)}, for which there is no result"


def _short_name(path: Path) -> str:
    if _is_table(path) and path.stem.lower() != "eval_data":
        return path.stem
    return Path(os.path.abspath(path if path.is_dir() else path.parent)).name
