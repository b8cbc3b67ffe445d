"""python -m benchmarks.ablations --data DATA --val DATA [--rows a,b] [key=value ...]"""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from benchmarks.ablations.rows import DYNAMICS, RLBENCH, TABLETOP
from benchmarks.ablations.study import Study
from benchmarks.ablations.tables import plot_dynamics, tables
from maniegs.base.console import errors_as_messages, say
from maniegs.base.errors import unknown_name
from maniegs.base.options import Device, Overrides


def main(
    data: Annotated[Path, Option(help="RLBench demos. Some rows need four extra views.")],
    val: Annotated[Path, Option(help="Other demos, to measure errors on.")],
    overrides: Overrides = None,
    out: Annotated[Path, Option(help="Where every run goes.")] = Path("runs/ablations"),
    rows: Annotated[str | None, Option(help="Comma-separated; '' only prints.")] = None,
    episodes: Annotated[int, Option(min=1, help="RLBench episodes a task.")] = 25,
    tabletop_tasks: Annotated[str | None, Option(help="Comma-separated.")] = None,
    tabletop_episodes: Annotated[int, Option(min=1, help="Episodes a task.")] = 25,
    device: Device = None,
) -> None:
    """Train and evaluate each variant, and print the tables. Run again, it resumes."""
    study = Study(
        out, data, val, overrides or (), episodes, tabletop_tasks, tabletop_episodes, device
    )
    work = {name: partial(study.dynamics, name) for name in DYNAMICS}
    work |= {name: partial(study.rlbench, name) for name in RLBENCH}
    work |= {f"tabletop-{name}": partial(study.tabletop, name) for name in TABLETOP}
    chosen = list(work) if rows is None else rows.replace(",", " ").split()
    if unknown := [name for name in chosen if name not in work]:
        raise unknown_name("row", unknown[0], work)
    for name in chosen:
        say(f"Row {name}")
        work[name]()
    print(*tables(out), sep="\n\n")
    if plot := plot_dynamics(out):
        say(f"Drew {plot}")


if __name__ == "__main__":
    with errors_as_messages():
        typer.run(main)
