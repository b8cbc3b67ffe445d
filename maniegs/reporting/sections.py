"""A report's figures as tables of text, which the terminal, Markdown and the page share."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

from maniegs.reporting import causes, published

_ABSENT = "-"

Figures = dict[str, Any]


@dataclass(frozen=True)
class Section:
    title: str
    header: list[str]
    rows: list[list[str]]
    remarks: list[str]
    left: int = 1  # so many columns are words, and the others figures


def sections(report: Figures) -> list[Section]:
    runs = report["runs"]
    found = [_tasks(runs, report["methods"]), _groups(runs), _endings(runs)]
    found += [_causes(runs), _confidence(runs), _paired(report)]
    found += [
        _published(report[key], source) for key, source in published.SOURCES.items() if report[key]
    ]
    return [section for section in found if section.rows]


def _tasks(runs: list[Figures], methods: list[Figures]) -> Section:
    header = ["task", *map(_titled, runs)]
    tasks = dict.fromkeys(task for run in runs for task in run["tasks"])
    rows = [[task, *(_rate(run["tasks"].get(task), "rate") for run in runs)] for task in tasks]
    means = ["mean", *(_rate(run, "mean") for run in runs)]
    counts = ["episodes a task", *map(_episodes_a_task, runs)]
    remarks = [
        f"{run['name']}: {remark}" if len(runs) > 1 else remark
        for run in runs
        for remark in _remarks(run)
    ]
    for over in methods:
        whose = f"{over['name']}: " if len(over["runs"]) < len(runs) else ""
        header.append(f"{whose}mean ± sd")
        for row in rows:
            row.append(_spread(over["tasks"].get(row[0])))
        means.append(_spread(over))
        counts.append("")
        remarks.append(
            f"{whose}taken as {len(over['runs'])} seeds of one method, "
            f"in the {len(over['tasks'])} tasks that they all have: {_rate(over, 'mean')}"
        )
    return Section("Success, % (95 % interval)", header, [*rows, means, counts], remarks)


def _remarks(run: Figures) -> Iterator[str]:
    if run["step"] is not None:
        yield f"ManiGaussian's table, at step {run['step']:,}"
        return
    if run["simulator"] == "rlbench":
        yield (
            f"simulator faults: {run['retries']} retried before a first action, "
            f"{run['ends'].get('simulator_fault', 0)} counted as failed episodes"
        )
    if run["simulator"] == "rlbench" or run["departures"]:
        yield f"departures from the protocol: {', '.join(run['departures']) or 'none'}"
    if (moves := run["moves"])["along_paths"]:
        yield f"{moves['along_paths']} of {moves['all']} moves followed the policy's path"
    elif moves["all"]:
        yield "the moves were keyframes, to which the simulator found the way"
    if (at_any_step := run["solved_at_any_step"]) is not None:
        early, never = (run["ends"].get(end, 0) for end in ("premature_done", "never_done"))
        yield f"the policy ended the episodes: {early} stopped too early, and {never} never stopped"
        yield f"solved at any step: {_rate(at_any_step, 'mean')}"
    if run["simulator"] == "tabletop":
        yield "tabletop scores are not RLBench scores"
    if run["scenes_differing"]:
        yield f"scenes that differ from their stored demo: {run['scenes_differing']}"
    if run["episodes_trained_on"]:
        yield f"episodes that the checkpoint trained on: {run['episodes_trained_on']}"


def _groups(runs: list[Figures]) -> Section:
    rows = []
    gaps: dict[str, None] = {}
    for group in published.GROUPS:
        figures = [run["groups"].get(group) for run in runs]
        if any(figures):
            rows.append(
                [group, *(_rate(f, "mean") + "*" * bool(f and f["missing"]) for f in figures)]
            )
        gaps |= dict.fromkeys(task for f in figures if f for task in f["missing"])
    remarks = [f"* lacks some of its tasks: {', '.join(gaps)}"] if gaps else []
    return Section("ManiGaussian's task groups", ["group", *_names(runs)], rows, remarks)


def _endings(runs: list[Figures]) -> Section:
    rows = [
        [end, *(str(run["ends"].get(end, 0)) if run["ends"] else _ABSENT for run in runs)]
        for end in dict.fromkeys(end for run in runs for end in run["ends"])
    ]
    return Section("Why episodes ended", ["ending", *_names(runs)], rows, [])


def _causes(runs: list[Figures]) -> Section:
    rows, remarks = [], []
    for run in runs:
        if not (found := run["causes"]):
            continue
        for task, (kind, title) in product(run["tasks"], causes.TITLES.items()):
            if alike := [f for f in found["failures"] if (f["task"], f["kind"]) == (task, kind)]:
                example = "episode {episode}: {evidence}".format(**alike[0])
                rows.append([run["name"], task, title, example, str(len(alike))])
        whose = f"{run['name']}: " if len(runs) > 1 else ""
        remarks += [whose + remark for remark in _caveats(found)]
    header = ["run", "task", "cause", "for example", "episodes"]
    if len(runs) == 1:
        header, *rows = (row[1:] for row in (header, *rows))
    return Section("Why episodes failed", header, rows, remarks, left=len(header) - 1)


def _caveats(found: Figures) -> Iterator[str]:
    of_successes = f"of {found['successes']} successes"
    if count := found["successes_with_a_miss"]:
        yield f"the arm also missed a pose in {count} {of_successes}"
    if count := found["successes_off_demo"]:
        yield f"the policy also left its demo's keyframes in {count} {of_successes}"
    if count := found["unexplained"]:
        yield f"failures left out, since they ended in a fault or hold no moves: {count}"


def _confidence(runs: list[Figures]) -> Section:
    rated = [(run["name"], run["confidence"]) for run in runs if run["confidence"]]
    rows = [
        [name, band, str(figures["episodes"]), _rate(figures, "rate")]
        for name, confidence in rated
        for band, figures in confidence["bands"].items()
    ]
    remarks = [
        f"{name}: a success had a higher confidence than a failure in {confidence['auroc']:.0%} "
        "of such pairs (AUROC; chance is 50%)"
        for name, confidence in rated
        if confidence["auroc"] is not None
    ]
    header = ["run", "lowest confidence", "episodes", "success, %"]
    return Section("Did low confidence go with failure?", header, rows, remarks)


def _paired(report: Figures) -> Section:
    rows = [
        [
            test["run"],
            test["baseline"],
            *(str(test[count]) for count in ("episodes", "gained", "lost")),
            "{:+.1f} ({:+.1f} to {:+.1f})".format(test["difference"], *test["interval"]),
            f"{test['p']:.2g}",
        ]
        for test in report["paired"]
    ]
    header = ["run", "against", "episodes", "gained", "lost", "difference, points", "p"]
    return Section("On the same episodes", header, rows, ["p is McNemar's exact test, two-sided"])


def _published(beside: Figures, source: published.Source) -> Section:
    columns = [*beside["runs"], *beside["methods"]]
    rows = [[task, *(f"{c['tasks'][task]:.1f}" for c in columns)] for task in beside["tasks"]]
    rows.append(["mean", *(f"{column['mean']:.1f}" for column in columns)])
    if "mean_of_all" in columns[0] and source.tasks:
        label = f"mean of {len(source.tasks) + len(source.further_tasks)}"
        rows.append([label, *(f"{column['mean_of_all']:.1f}" for column in columns)])
    shown, of = (len(each) or source.task_count for each in (beside["tasks"], source.tasks))
    title = f"Beside {source.title}, in {shown} of {of} tasks"
    return Section(title, ["task", *_names(columns)], rows, [source.conditions])


def _names(runs: list[Figures]) -> list[str]:
    return [run["name"] for run in runs]


def _titled(run: Figures) -> str:
    return f"{run['name']} ({run['simulator']})" if run["simulator"] else str(run["name"])


def _rate(figures: Figures | None, key: str) -> str:
    if figures is None:
        return _ABSENT
    return "{:.1f} ({:.1f} to {:.1f})".format(figures[key], *figures["interval"])


def _spread(figures: Figures | None) -> str:
    return f"{figures['mean']:.1f} ± {figures['sd']:.1f}" if figures else _ABSENT


def _episodes_a_task(run: Figures) -> str:
    counts = [task["episodes"] for task in run["tasks"].values()]
    return " to ".join(map(str, sorted({min(counts), max(counts)})))
