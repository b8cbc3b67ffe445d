"""A GPU is seldom at hand, so its benchmark is rehearsed on the CPU."""

import os
import subprocess
import sys
from pathlib import Path

_REHEARSAL = """
import sys
sys.modules["mujoco"] = None
from benchmarks.gpu import __main__, checks
checks._SECONDS = 0
__main__.main(presets="tiny", device="cpu")
"""


def test_it_needs_no_simulator_and_no_pretrained_model(tmp_path):
    empty = {"HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    done = subprocess.run(
        [sys.executable, "-c", _REHEARSAL],
        cwd=Path(__file__).parents[1],
        env=os.environ | empty,
        capture_output=True,
        text=True,
    )
    assert "Traceback" not in done.stderr
    verdicts = [line.split()[0] for line in done.stdout.splitlines() if "≤" in line]
    assert len(verdicts) == 6
    assert verdicts[:4] == ["ok"] * 4  # the others are of speed
