"""python -m benchmarks.wording closed-loop|warnings|confidence RUN ..."""

from pathlib import Path

import typer

from benchmarks.wording.calibration import calibration
from benchmarks.wording.closed_loop import closed_loop
from benchmarks.wording.warned import warned
from benchmarks.wording.wordings import Wordings

app = typer.Typer(add_completion=False)


@app.command("closed-loop")
def success(run: Path, out: Path, seed: int = 170017, wordings: str = "test") -> None:
    """Success in RLBench, with the wordings and with the plain sentences. It resumes."""
    closed_loop(run, Wordings.read(wordings), out, seed)


@app.command()
def warnings(run: Path, data: Path, wordings: str = "test") -> None:
    """Warnings for sound instructions, untaught requests and absent colours."""
    warned(run, Wordings.read(wordings), data)


@app.command()
def confidence(run: Path, data: Path, episodes: int = 12) -> None:
    """Calibration and AUROC, in so many episodes of each task."""
    calibration(run, data, episodes)


if __name__ == "__main__":
    app()
