"""`collect`, `train` and `eval`, killed a hundred times in all."""

import json
import os
import signal
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest

# Thread pools do not survive a fork.
FORKABLE = {"OMP_NUM_THREADS": "1", "NUMBA_THREADING_LAYER": "workqueue", "NUMBA_NUM_THREADS": "1"}


@pytest.mark.skipif(sys.platform != "linux", reason="needs a safe fork")
@pytest.mark.parametrize(("name", "kills"), [("collect", 60), ("train", 20), ("eval", 20)])
def test_kills_lose_nothing_and_change_nothing(demos, tiny_run, tmp_path, name, kills):
    options = {
        "collect": ["--tasks", "open_drawer,push_buttons", "--episodes", 2],
        "train": ["--config", "tiny", "--device", "cpu", "--data", demos / "open_drawer"],
        "eval": [tiny_run, "--device", "cpu", "--tasks", "push_buttons", "--episodes", 2],
    }[name]
    options += ["train.steps=30", "train.checkpoint_every=2", "dynamics.steps=0"] * (
        name == "train"
    )
    driver = subprocess.run(
        [
            sys.executable,
            "-m",
            "tests.support.killing",
            *map(str, [kills, tmp_path, name, *options]),
        ],
        cwd=Path(__file__).parents[2],
        env=os.environ | FORKABLE,
        capture_output=True,
        text=True,
    )
    assert driver.returncode == 0, driver.stderr[-2000:]
    undisturbed, *attempts = map(json.loads, driver.stdout.splitlines())
    codes = [code for _, code, _ in attempts]
    assert (codes.count(-signal.SIGKILL), set(codes)) == (kills, {0, -signal.SIGKILL})

    before = defaultdict(dict)
    for folder, code, work in attempts:
        assert before[folder].items() <= work.items() <= undisturbed.items()
        assert code or work == undisturbed
        before[folder] = work
    assert any(0 < len(work) < len(undisturbed) for *_, work in attempts)
