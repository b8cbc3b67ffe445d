"""python -m benchmarks.speed OLDER_CHECKOUT [key=value]...

The older one's dependencies must be installed too. The settings are for its ten tasks.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from benchmarks.speed.checkout import Checkout
from envs.tabletop.tasks import PAPER_TASKS

_ONE, _ELEVENTH = ["close_jar"], ["square_nut"]

Row = tuple[str, float, float]  # what, ours, and what that is compared with


def rows(ours: Checkout, older: Checkout, settings: list[str], seed: int) -> Iterator[Row]:
    sides = ours, older
    for side in sides:
        side.collect("one", _ONE, 5)
        side.collect("ten", PAPER_TASKS, 10)
        side.collect("warm", _ONE, 2)  # numba compiles once for an installation
        side.train("warm", "--config", "cpu", "train.steps=2")
        side.serve("warm", _ONE, 1, seed)
    ours.collect("eleventh", _ELEVENTH, 10)

    one = ours.train("one", "--config", "finetune")
    shipped = older.root / "checkpoints/rlbench-cpu"
    yield "one task, s", one, older.train("one", "--config", "finetune", "--init", shipped)
    yield "its success", *(side.serve("one", _ONE, 20, seed).success for side in sides)

    ten = ours.train("ten", "--config", "cpu"), older.train("ten", "--config", "cpu", *settings)
    yield "ten tasks, s", *ten
    eleventh = ours.train("eleventh", "--init", ours.folder / "ten")
    yield "an eleventh, beside the older ten, s", eleventh, ten[1]
    yield "an eleventh, beside our ten, s", eleventh, ten[0]

    served = [side.serve("ten", PAPER_TASKS, 5, seed) for side in sides]
    yield "the ten's success", *(each.success for each in served)
    yield "an action's median, s", *(np.median(each.actions) for each in served)
    yield "its 99th percentile, s", *(np.quantile(each.actions, 0.99) for each in served)
    yield "from `serve` to an action, s", *(each.start for each in served)
    yield "the server's memory, GB", *(each.gigabytes for each in served)


def main(
    older: Path, settings: Annotated[list[str] | None, typer.Argument()] = None, seed: int = 0
) -> None:
    with tempfile.TemporaryDirectory() as folder:
        ours = Checkout(Path(__file__).parents[2], Path(folder, "ours"))
        theirs = Checkout(older, Path(folder, "older"))
        for name, own, other in rows(ours, theirs, settings or [], seed):
            print(f"{name}: {own:.3g} / {other:.3g} = {np.divide(own, other):.2f}", flush=True)


if __name__ == "__main__":
    typer.run(main)
