"""Success rates of evaluations, with their intervals."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from maniegs.console import warn
from maniegs.errors import InputError
from maniegs.evaluation.intervals import stratified_interval, wilson_interval
from maniegs.evaluation.results import Results, read_results
from maniegs.tables import format_table


def build_report(paths: Sequence[Path]) -> dict[str, Any]:
    """Rates in percent. A run's mean is over its tasks, not its episodes."""
    names = [Path(os.path.abspath(path if path.is_dir() else path.parent)).name for path in paths]
    if len(set(names)) < len(names):
        names = [str(path) for path in paths]
    runs = [_summarise(read_results(path), name) for path, name in zip(paths, names, strict=True)]
    if len({frozenset(run["tasks"]) for run in runs}) > 1:
        warn("these runs cover different tasks, so their means cannot be compared")
    return {"runs": runs}


def report_table(report: dict[str, Any]) -> str:
    tables = []
    for run in report["runs"]:
        total = sum(task["episodes"] for task in run["tasks"].values())
        mean = {"rate": run["mean"], "interval": run["interval"], "episodes": total}
        rows = [
            [
                name,
                f"{row['rate']:.1f}",
                "{:.1f} to {:.1f}".format(*row["interval"]),
                row["episodes"],
            ]
            for name, row in [*run["tasks"].items(), ("mean", mean)]
        ]
        title = f"{run['name']} ({run['simulator']})" if run["simulator"] else run["name"]
        table = format_table([title, "success %", "95 % interval", "episodes"], rows)
        tables.append("\n".join([table, *_remarks(run)]))
    return "\n\n".join(tables)


def _remarks(run: dict[str, Any]) -> Iterator[str]:
    if run["ends"]:
        yield "endings: " + ", ".join(f"{count} {end}" for end, count in run["ends"].items())
    if run["simulator"] == "rlbench":
        yield (
            f"simulator faults: {run['retries']} retried before a first action, "
            f"{run['ends'].get('simulator_fault', 0)} counted as failed episodes"
        )
    if run["simulator"] == "rlbench" or run["departures"]:
        yield f"departures from the protocol: {', '.join(run['departures']) or 'none'}"
    if run["scenes_differing"]:
        yield f"scenes that differ from their stored demo: {run['scenes_differing']}"
    if run["episodes_trained_on"]:
        yield f"episodes that the checkpoint trained on: {run['episodes_trained_on']}"


def _summarise(results: Results, name: str) -> dict[str, Any]:
    if not results.episodes:
        raise InputError(f"{results.folder}: holds no finished episode")
    planned = sum(results.run.get("episodes", {}).values())
    if len(results.episodes) < planned:
        warn(f"{results.folder}: only {len(results.episodes)} of {planned} episodes have run")
    # Workers finish in any order.
    order = {task: place for place, task in enumerate(results.run.get("tasks", []))}
    lines = sorted(results.episodes, key=lambda line: order.get(line["task"], len(order)))
    outcomes = defaultdict(list)
    for line in lines:
        outcomes[line["task"]].append(line["success"])
    rates = {task: fmean(successes) for task, successes in outcomes.items()}
    counts = {task: len(successes) for task, successes in outcomes.items()}
    return {
        "name": name,
        "simulator": results.run.get("simulator", {}).get("name"),
        "mean": _percent(fmean(rates.values())),
        "interval": [*map(_percent, stratified_interval([*rates.values()], [*counts.values()]))],
        "tasks": {
            task: {
                "rate": _percent(rate),
                "episodes": counts[task],
                "interval": [*map(_percent, wilson_interval(rate, counts[task]))],
            }
            for task, rate in rates.items()
        },
        "ends": dict(Counter(line["end"] for line in lines if "end" in line).most_common()),
        "retries": sum(line.get("retries", 0) for line in lines),
        "departures": results.run.get("departures", []),
        "scenes_differing": sum(bool(line.get("scene_differs")) for line in lines),
        "episodes_trained_on": results.run.get("episodes_trained_on", 0),
    }


def _percent(share: float) -> float:
    return round(100 * share, 6)
