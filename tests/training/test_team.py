"""A process and its helpers: what they exchange, and how they end."""

import os
import signal
import subprocess
import sys
import time
import uuid
from functools import partial
from pathlib import Path

import pytest
import torch

from maniegs import InputError
from maniegs.training import processes
from maniegs.training.team import using_threads, work_together
from tests.support.processes import MARK, marked, wait_until


def sums():
    large = torch.full((1_000_000,), 10.0 ** processes.rank())  # more than a socket holds
    return processes.all_summed([large, torch.tensor(float(torch.get_num_threads()))])


def failing(rank, fault):
    if processes.rank() == rank:
        fault()
    processes.wait_for_all()


def refuse():
    raise InputError("episode_7.h5: is damaged")


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def stall():
    processes.wait_for_all()
    die() if processes.is_first() else time.sleep(600)


@pytest.fixture(autouse=True)
def _no_helper_is_left(monkeypatch):
    monkeypatch.setenv(MARK, uuid.uuid4().hex)
    yield
    wait_until(lambda: not marked("_help"), seconds=20)


def test_three_processes_add_up_and_share_the_threads():
    with using_threads(3):
        total, threads = work_together(sums, 3)
        assert torch.get_num_threads() == 3
    assert (total.unique().tolist(), threads) == ([111], 3)
    assert processes.count() == 1


@pytest.mark.parametrize("rank", [0, 1])
def test_the_first_raises_anyones_error(rank):
    with pytest.raises(InputError, match=r"episode_7\.h5: is damaged"):
        work_together(partial(failing, rank, refuse), 2)


def test_a_killed_helper_stops_the_work():
    with pytest.raises(OSError, match="one of the training processes has ended"):
        work_together(partial(failing, 1, die), 2)


def test_a_busy_helper_ends_when_the_first_is_killed():
    script = "from tests.training.test_team import *; work_together(stall, 2)"
    outcome = subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[2])
    assert outcome.returncode == -signal.SIGKILL
