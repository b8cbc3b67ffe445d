"""The study's tables and its plot, from whatever has been run."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from benchmarks.ablations.dynamics import curves
from benchmarks.ablations.recorded import ERRORS, with_interval
from benchmarks.ablations.rows import DISTURBANCES, DYNAMICS, RLBENCH, TABLETOP
from maniegs.base.tables import format_table
from maniegs.reporting.comparison import paired_tests
from maniegs.reporting.runs import Run, read_runs
from maniegs.reporting.summary import summarise

_NOT_RUN = "not run"
# The column of the errors, and the metres that they may reach.
_SHARES = {"within 5 mm": (1, 0.005), "within 2 cm": (1, 0.02), "turned, within 2 cm": (2, 0.02)}


def tables(out: Path) -> Iterator[str]:
    header = ["RLBench", "episodes", "success, %", "beside", "difference, points", "verdict"]
    yield format_table(header, list(_rlbench_rows(out / "rlbench")))
    header = ["Recorded steps, %", *(cell for name in _SHARES for cell in (name, "difference"))]
    yield format_table(header, list(_recorded_rows(out / "rlbench")))
    header = ["Chamfer, mm", "step", "as recorded", "turned", "nothing moves"]
    yield format_table(header, list(_dynamics_rows(out)))
    header = ["Tabletop success, %", *(cell for name in TABLETOP for cell in (name, "kept"))]
    yield format_table(header, list(_tabletop_rows(out / "tabletop")))


def _rlbench_rows(out: Path) -> Iterator[list[object]]:
    runs = {name: _finished(out / name / "eval") for name in RLBENCH}
    for name, row in RLBENCH.items():
        run, baseline = runs[name], runs.get(row.beside or "")
        cells = (
            [len(run.episodes), _with_interval(summarise(run), "mean")] if run else [0, _NOT_RUN]
        )
        if run and baseline:
            (test,) = paired_tests([baseline, run])
            low, high = test["interval"]
            verdict = "better" if low > 0 else "worse" if high < 0 else "cannot tell"
            cells += [row.beside, _with_interval(test, "difference"), verdict]
        yield [row.title, *cells]


def _recorded_rows(out: Path) -> Iterator[list[object]]:
    errors = {path.parent.name: np.load(path) for path in out.glob(f"*/{ERRORS}")}
    for name, row in RLBENCH.items():
        if (own := errors.get(name)) is None:
            continue
        cells, other = [row.title], errors.get(row.beside or "")
        for column, most in _SHARES.values():
            hits = 100.0 * (own[:, column] <= most)
            cells += [f"{hits.mean():.1f}", ""]
            if other is not None:
                gains = hits - 100 * (other[:, column] <= most)
                cells[-1] = "{:+.1f} ({:.1f} to {:.1f})".format(*with_interval(own[:, 0], gains))
        yield list(cells)


def _dynamics_rows(out: Path) -> Iterator[list[object]]:
    for title, logged in _curves(out).items():
        step = max(logged["recorded"])
        errors = (
            f"{logged[name][step]:.2f} ± {1.96 * logged[f'{name}_se'][step]:.2f}"
            for name in ("recorded", "turned", "static")
        )
        yield [title, step, *errors]


def _tabletop_rows(out: Path) -> Iterator[list[object]]:
    for disturbance, (title, _) in DISTURBANCES.items():
        cells: list[object] = [title]
        for name in TABLETOP:
            runs = [_finished(out / name / folder) for folder in (disturbance, "none")]
            figures = [summarise(run) for run in runs if run]
            if len(figures) < 2:
                cells += [_NOT_RUN, ""]
                continue
            kept = f"{figures[0]['mean'] / figures[1]['mean']:.0%}" if figures[1]["mean"] else ""
            cells += [_with_interval(figures[0], "mean"), kept]
        yield cells


def plot_dynamics(out: Path) -> Path | None:
    if not (models := _curves(out)):
        return None
    figure = Figure((7, 3), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for panel, name, title in zip(
        panels, ("recorded", "turned"), ("As recorded", "Scene and action turned"), strict=True
    ):
        for label, logged in models.items():
            panel.plot(list(logged[name]), list(logged[name].values()), "o-", label=label)
        panel.axhline(min(logged["static"].values()), c="grey", ls=":", label="Nothing moves")
        panel.set(title=title, xlabel="Training steps")
    panels[0].set(ylabel="Chamfer distance, mm", ylim=(0, None))
    panels[0].legend()
    figure.savefig(path := out / "dynamics.png", dpi=110)
    return path


def _curves(out: Path) -> dict[str, dict[str, dict[int, float]]]:
    begun = {title: out / name for name, title in DYNAMICS.items()}
    logs = {title: curves(run) for title, run in begun.items() if (run / "tensorboard").is_dir()}
    return {title: logged for title, logged in logs.items() if logged}


def _finished(folder: Path) -> Run | None:
    """Tasks run in turn, so the mean of an unfinished evaluation would mislead."""
    lines = folder / "episodes.jsonl"
    if not (lines.exists() and b"\n" in lines.read_bytes()):
        return None
    (run,) = read_runs([folder])
    return run if len(run.episodes) == sum(run.settings["episodes"].values()) else None


def _with_interval(figures: dict[str, Any], key: str) -> str:
    low, high = figures["interval"]
    return f"{figures[key]:.0f} ({low:.0f} to {high:.0f})"
