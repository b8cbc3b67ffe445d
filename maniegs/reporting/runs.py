"""The runs that a report covers, whichever program wrote them."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from glob import glob
from pathlib import Path
from statistics import fmean
from typing import Any

from maniegs.base.console import warn
from maniegs.base.errors import InputError, reading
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
    label: str | None = None  # the user's name for its method

    @property
    def simulator(self) -> str | None:
        name: str | None = self.settings.get("simulator", {}).get("name")
        return name

    @property
    def method(self) -> str | None:
        """Equal for runs that are known to differ only in their seed; None if that is unknown."""
        if self.settings.get("policy") == "expert":
            return "expert"
        return str(self.settings["method"]) if self.settings.get("method") else None


def read_runs(arguments: Sequence[Path]) -> list[Run]:
    """Folders that `eval` wrote, ManiGaussian's CSV files, or folders of those; or `LABEL=PATH`."""
    sources = [
        (label, source)
        for argument in arguments
        for label, path in _labelled(argument)
        for source in _tables_in(path) or [path]
    ]
    sources = _distinct(sources)
    short = [(label, _short_name(path)) for label, path in sources]
    named = short if len(set(short)) == len(short) else [(a, str(path)) for a, path in sources]
    found: list[tuple[str | None, Run | list[tuple[str, Results]]]] = []
    for (label, name), (_, path) in zip(named, sources, strict=True):
        if _is_table(path):
            found.append((label, _table(name, path)))
            continue
        if not (results := read_results(path)).episodes:
            raise InputError(f"{results.folder}: holds no finished episode")
        for parts in (each for other, each in found if other == label and isinstance(each, list)):
            if all(_complements(results, part) for _, part in parts):
                parts.append((name, results))
                break
        else:
            found.append((label, [(name, results)]))
    runs, counts = [], Counter(label for label, _ in found)
    for label, each in found:
        run = _evaluation(each) if isinstance(each, list) else each
        if label:
            name = f"{label}/{run.name}" if counts[label] > 1 else label
            run = replace(run, name=name, label=label)
        runs.append(run)
    return runs


def _labelled(argument: Path) -> list[tuple[str | None, Path]]:
    """A path that exists is only a path: folders such as `lr=0.1` are common."""
    label, _, rest = str(argument).partition("=")
    if argument.exists() or not (label and rest):
        return [(None, argument)]
    # A shell expands no pattern that follows a label.
    path = Path(os.path.expanduser(rest))
    matches = [] if path.exists() else sorted(map(Path, glob(str(path))))
    return [(label, match) for match in matches or [path]]


def _distinct(sources: list[tuple[str | None, Path]]) -> list[tuple[str | None, Path]]:
    """Without links to, or copies of, an earlier one: they would count as further seeds."""
    firsts: dict[object, tuple[str | None, Path]] = {}
    for label, path in sources:
        if (key := (label, _identity(path))) in firsts:
            warn(f"{path}: holds the same results as {firsts[key][1]}, so they count once")
        firsts.setdefault(key, (label, path))
    return list(firsts.values())


def _identity(path: Path) -> object:
    if _is_table(path):
        with reading(path, "the table"):
            return path.read_bytes()
    if "seeds" in (results := read_results(path)).run:
        return repr((results.run, results.episodes))
    # Bare outcomes can agree by chance, so only their file tells them apart.
    return (path / "episodes.jsonl" if path.is_dir() else path).resolve()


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
    return Run(
        name,
        scores,
        {"simulator": {"name": "rlbench"}, "step": step, "method": "ManiGaussian"},
        notes,
    )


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
