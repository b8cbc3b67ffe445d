"""Runs side by side: where their conditions differ, their spread, and paired tests."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from statistics import fmean, stdev
from typing import Any

from maniegs.reporting import published
from maniegs.reporting.intervals import paired_interval
from maniegs.reporting.runs import Run
from maniegs.reporting.summary import mean_of, percent

# These departures say how much of the protocol ran, which the tables show anyway.
_EXTENT = ("episodes=", "tasks=")


def other_conditions(runs: Sequence[Run]) -> Iterator[str]:
    """A sentence for each condition in which two runs are known to differ."""
    stated: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for run in runs:
        for condition, value in _conditions(run).items():
            stated[condition][value].append(run.name)
    for condition, names in stated.items():
        if len(names) > 1:
            values = "; ".join(f"{value} in {', '.join(of)}" for value, of in names.items())
            yield f"these runs differ in {condition}: {values}"


def other_tasks(runs: Sequence[Run]) -> Iterator[str]:
    tasks = dict.fromkeys(task for run in runs for task in run.scores)
    lacks = {run.name: [task for task in tasks if task not in run.scores] for run in runs}
    if gaps := [f"{name} lacks {', '.join(lack)}" for name, lack in lacks.items() if lack]:
        yield f"these runs cover different tasks, so their means do not compare: {'; '.join(gaps)}"


def by_method(runs: Sequence[Run]) -> list[list[Run]]:
    """Runs with one label are one method. Those with none are grouped by what they record."""
    groups = defaultdict(list)
    for run in runs:
        groups[run.label, None if run.label else run.method].append(run)
    return list(groups.values())


def mixed_methods(runs: Sequence[Run]) -> Iterator[str]:
    for group in by_method(runs):
        if len({run.method for run in group} - {None}) > 1:
            yield f"the runs named {group[0].label} differ in more than their training seed"


def methods(runs: Sequence[Run]) -> Iterator[dict[str, Any]]:
    """The figures of each method that has several runs."""
    for group in by_method(runs):
        if figures := over_runs(group):
            names = [run.name for run in group]
            yield {"name": group[0].label or ", ".join(names), "runs": names, **figures}


def repeats(runs: Sequence[Run]) -> Iterator[str]:
    """A sentence for each two runs that would pass for training seeds, but test one checkpoint."""
    for first, second in (pair for group in by_method(runs) for pair in combinations(group, 2)):
        own, other = (run.settings.get("checkpoint_sha256") for run in (first, second))
        alike = own and own == other and not any(other_conditions([first, second]))
        if alike and _by_scene(first).keys() & _by_scene(second):
            yield (
                f"{first.name} and {second.name} test one checkpoint in the same scenes, "
                "so they are not taken as seeds"
            )


def over_runs(runs: Sequence[Run]) -> dict[str, Any] | None:
    """The runs taken as seeds of one method, in the tasks that they all have."""
    tasks = [task for task in runs[0].scores if all(task in run.scores for run in runs)]
    if len(runs) < 2 or any(other_conditions(runs)) or any(repeats(runs)) or not tasks:
        return None
    rates = {task: [run.scores[task].rate for run in runs] for task in tasks}
    return {
        **mean_of([run.scores[task] for run in runs for task in tasks]),
        "sd": percent(stdev(fmean(run.scores[task].rate for task in tasks) for run in runs)),
        "tasks": {
            task: {"mean": percent(fmean(of_task)), "sd": percent(stdev(of_task))}
            for task, of_task in rates.items()
        },
    }


def paired_tests(runs: Sequence[Run]) -> Iterator[dict[str, Any]]:
    """Each run against the first earlier one with which it shares episodes."""
    outcomes = [_by_scene(run) for run in runs]
    for place, (run, ours) in enumerate(zip(runs, outcomes, strict=True)):
        for baseline, theirs in zip(runs[:place], outcomes, strict=False):
            if changes := Counter(ours[scene] - theirs[scene] for scene in ours.keys() & theirs):
                yield {"run": run.name, "baseline": baseline.name, **_paired(changes)}
                break


def beside_published(runs: Sequence[Run], source: published.Source) -> dict[str, Any] | None:
    """The runs of its simulator and the published methods, in the tasks that they all have."""
    ours = {
        run.name: run.scores
        for run in runs
        if run.simulator == source.simulator
        and (source.protocol is None or run.settings.get("protocol", {}).get(source.protocol))
    }
    shared = set.intersection(*map(set, ours.values())) if ours else set()
    tasks = [task for task in source.tasks if task in shared]
    everything = [*source.tasks, *source.further_tasks] or sorted(shared)
    is_whole = shared.issuperset(everything) and len(everything) >= max(1, source.task_count)
    means = source.means if is_whole else None
    if not (tasks or means):
        return None

    def row(name: str, rates: Mapping[str, float], mean_of_all: float | None) -> dict[str, Any]:
        chosen = {task: rates[task] for task in tasks}
        mean = fmean(chosen.values()) if chosen else mean_of_all or 0
        figures = {"name": name, "mean": round(mean, 6), "tasks": chosen}
        return figures | ({} if mean_of_all is None else {"mean_of_all": round(mean_of_all, 6)})

    rates = {name: {t: percent(scores[t].rate) for t in shared} for name, scores in ours.items()}
    return {
        "tasks": tasks,
        "runs": [
            row(name, own, fmean(own[task] for task in everything) if means else None)
            for name, own in rates.items()
        ],
        "methods": [
            row(name, dict(zip(source.tasks, own, strict=True)), means[name] if means else None)
            for name, own in (source.rates or dict.fromkeys(means or (), ())).items()
        ],
    }


def _conditions(run: Run) -> dict[str, str]:
    """What the run says of itself. ManiGaussian's tables say nothing but the simulator."""
    simulator = run.settings.get("simulator", {})
    versions, protocol = simulator.get("versions", {}), run.settings.get("protocol", {})
    conditions = {
        "simulator": run.simulator,
        "the simulator's build": simulator.get("build"),
        **{f"the version of {name}": versions[name] for name in versions if name != "maniegs"},
        **{f"the protocol's {key}": value for key, value in protocol.items()},
        "cameras": run.settings.get("cameras"),
    }
    if run.simulator is not None:
        departures = [d for d in run.settings.get("departures", []) if not d.startswith(_EXTENT)]
        conditions["departures from the protocol"] = ", ".join(departures) or "none"
    return {
        name: value if isinstance(value, str) else json.dumps(value, sort_keys=True)
        for name, value in conditions.items()
        if value is not None
    }


def _by_scene(run: Run) -> dict[str, bool]:
    """Lines without a seed have only their number to tell their scene by."""
    return {
        repr([run.simulator, line["task"], line.get("seed", line["episode"])]): line["success"]
        for line in run.episodes
    }


def _paired(changes: Counter[int]) -> dict[str, Any]:
    from scipy.stats import binomtest  # takes longer to import than a whole report does to run

    gained, lost, pairs = changes[1], changes[-1], changes.total()
    return {
        "episodes": pairs,
        "gained": gained,
        "lost": lost,
        "difference": percent((gained - lost) / pairs),
        "interval": [*map(percent, paired_interval(gained, lost, pairs))],
        "p": float(binomtest(gained, gained + lost).pvalue) if gained + lost else 1.0,
    }
