"""python -m benchmarks.speed [--data DATA] [GROUP]..."""

import tempfile
import time
from pathlib import Path
from typing import Annotated

import torch
import typer

from benchmarks.speed import (
    acting,
    convergence,
    growth,
    layers,
    memory,
    rendering,
    serving,
    timing,
    training,
)
from envs.collect import collect
from envs.simulators import find_simulator
from maniegs.base.console import say
from maniegs.base.tables import format_table
from maniegs.data.dataset import read_dataset

GROUPS = {
    "acting": acting,
    "serving": serving,
    "rendering": rendering,
    "layers": layers,
    "training": training,
    "growth": growth,
    "memory": memory,
}


def main(
    groups: Annotated[list[str] | None, typer.Argument(help=", ".join(GROUPS))] = None,
    data: Annotated[Path | None, typer.Option(help="By default, new tabletop demos.")] = None,
    cpu_time: Annotated[bool, typer.Option(help="For one thread on a busy machine.")] = False,
    against: Annotated[
        Path | None, typer.Option(help="An older checkout: also time training to an accuracy.")
    ] = None,
    val: Annotated[Path | None, typer.Option(help="With --against: demos to judge on.")] = None,
    steps: Annotated[tuple[int, int], typer.Option(help="With --against: ours, its.")] = (900, 800),
) -> None:
    if against and (cpu_time or not val):
        raise typer.BadParameter("--against needs --val, and cannot take --cpu-time")
    if cpu_time:
        timing.clock = time.process_time
    with tempfile.TemporaryDirectory() as folder:
        if data is None:
            tabletop = find_simulator("tabletop")
            collect(tabletop, tabletop.tasks, 2, data := Path(folder))
        episodes, rows = read_dataset(data), []
        if against and val:
            rows += [ratio.row() for ratio in convergence.measure(data, val, against, steps)]
        for name in groups or (() if against else GROUPS):
            say(f"Measuring {name}")
            rows += [ratio.row() for ratio in GROUPS[name].measure(episodes)]
    print(f"torch {torch.__version__}, {torch.get_num_threads()} threads")
    print(format_table(["ratio", "of", "to", "is", "target", "met"], rows))


if __name__ == "__main__":
    typer.run(main)
