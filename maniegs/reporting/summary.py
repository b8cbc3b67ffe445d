"""One run's figures, in percent. A mean is over tasks, not over episodes."""

from collections import Counter
from collections.abc import Collection
from statistics import fmean
from typing import Any

from maniegs.reporting import causes
from maniegs.reporting.confidence import against_success
from maniegs.reporting.intervals import Score, stratified_interval, wilson_interval
from maniegs.reporting.published import GROUPS
from maniegs.reporting.runs import Run


def summarise(run: Run) -> dict[str, Any]:
    lines = run.episodes
    moves = [move for line in lines for move in line.get("moves", [])]
    followed = sum(bool(move.get("followed_path")) for move in moves)
    return {
        "name": run.name,
        "simulator": run.simulator,
        **mean_of(run.scores.values()),
        "tasks": {
            task: {
                "rate": percent(score.rate),
                "episodes": score.episodes,
                "interval": [*map(percent, wilson_interval(*score))],
            }
            for task, score in run.scores.items()
        },
        "groups": {
            group: {
                **mean_of([run.scores[task] for task in tasks if task in run.scores]),
                "missing": [task for task in tasks if task not in run.scores],
            }
            for group, tasks in GROUPS.items()
            if run.scores.keys() & tasks
        },
        "ends": dict(Counter(str(line["end"]) for line in lines if "end" in line).most_common()),
        "causes": causes.count_causes(lines),
        "confidence": against_success(lines),
        "retries": sum(line.get("retries", 0) for line in lines),
        "departures": [*run.settings.get("departures", []), *["paths"] * bool(followed)],
        "moves": {"all": len(moves), "along_paths": followed},
        "solved_at_any_step": _solved_at_any_step(run),
        "scenes_differing": sum(bool(line.get("scene_differs")) for line in lines),
        "episodes_trained_on": run.settings.get("episodes_trained_on", 0),
        "step": run.settings.get("step"),
    }


def _solved_at_any_step(run: Run) -> dict[str, Any] | None:
    """What a run with `--until-done` would have scored, had the simulator ended its episodes."""
    if not run.settings.get("until_done"):
        return None
    solved = [
        ["solved_after" in e or e["success"] for e in run.episodes if e["task"] == t]
        for t in run.scores
    ]
    return mean_of([Score(fmean(each), len(each)) for each in solved])


def mean_of(scores: Collection[Score]) -> dict[str, Any]:
    rates, episodes = zip(*scores, strict=True)
    return {
        "mean": percent(fmean(rates)),
        "interval": [*map(percent, stratified_interval(rates, episodes))],
    }


def percent(share: float) -> float:
    return round(100 * share, 6)
