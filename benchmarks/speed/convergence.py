"""The time that `train` takes to reach an accuracy, beside that of another checkout.

The learning rate falls towards a run's end, so each side is given the length of a whole run.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import torch

from agents.checkpoint import read_policies
from agents.learning.action_errors import ActionError, summarise
from agents.learning.episodes import read_demos
from agents.learning.transitions import keyframe_transitions
from benchmarks.speed.timing import Ratio, seconds
from maniegs.training.checkpoint import read_checkpoint

_HERE = Path(__file__).parents[2]
_NETWORK_ALONE = ["policy.templates=false", "dynamics.steps=0"]  # the release has neither
_GOAL = 0.9


def measure(data: Path, val: Path, other: Path, steps: tuple[int, int]) -> Iterator[Ratio]:
    """The ratio bounds the true one from above if we reach the goal and the other side does not."""
    with tempfile.TemporaryDirectory() as folder:
        runs = Path(folder, "ours"), Path(folder, "other")
        ours = _training_seconds(_HERE, data, runs[0], f"train.steps={steps[0]}", *_NETWORK_ALONE)
        theirs = _training_seconds(other, data, runs[1], f"train.steps={steps[1]}")
        with ProcessPoolExecutor(2, get_context("forkserver")) as pool:
            shares = list(pool.map(_share_within_2cm, runs, (val, val)))
    for side, share in zip(("ours", other.name), shares, strict=True):
        yield Ratio(f"steps within 2 cm: {side} / the goal", share, _GOAL, at_least=1, unit="")
    yield Ratio(f"training from an empty cache: ours / {other.name}", ours, theirs, at_most=0.5)


def _training_seconds(checkout: Path, data: Path, run: Path, *settings: str) -> float:
    command = [sys.executable, str(checkout / "run_agent.py"), "train", "--config", "cpu"]
    command += ["--device", "cpu", "--data", str(data), "--out", str(run), *settings]
    environment = os.environ | {"MANIEGS_CACHE": f"{run}-cache"}
    return seconds(lambda: subprocess.run(command, env=environment, check=True))


def _share_within_2cm(run: Path, val: Path) -> float:
    torch.set_num_threads(1)
    policy = read_policies(read_checkpoint(run), torch.device("cpu"))[0]
    errors = [
        ActionError.between(
            policy.predict(sample.now.frame, sample.instructions[0], sample.step)[0].best()[0],
            sample.action,
        )
        for demo in read_demos(val)
        for sample in keyframe_transitions(demo, policy.config)
    ]
    return summarise(errors)["position_within_2cm"]
