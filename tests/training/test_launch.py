"""A process and its workers: what they exchange, and how they end."""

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
from maniegs.training.launch import work_together
from maniegs.training.processes import using_threads
from tests.support.processes import MARK, marked, wait_until


def sums():
    large = torch.full((1_000_000,), 10.0 ** processes.rank())
    return processes.all_summed([large, torch.tensor(float(torch.get_num_threads()))])


def failing(rank, fault):
    if processes.rank() == rank:
        fault()
    processes.wait_for_all()


def listening():
    """The addresses, as /proc writes them, on which any of the processes listens."""
    processes.wait_for_all()
    owners = [os.getpid(), *marked("training.launch")]
    links = (link for pid in owners for link in Path(f"/proc/{pid}/fd").iterdir())
    sockets = {link.resolve().name for link in links}
    tables = (Path("/proc/net", name) for name in ("tcp", "tcp6"))
    rows = [row.split() for t in tables if t.exists() for row in t.read_text().splitlines()[1:]]
    processes.wait_for_all()
    return [
        row[1].split(":")[0] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in sockets
    ]


def refuse():
    raise InputError("episode_7.h5: is damaged")


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def stall():
    processes.wait_for_all()
    die() if processes.is_first() else time.sleep(600)


@pytest.fixture(autouse=True)
def _no_worker_is_left(monkeypatch):
    monkeypatch.setenv(MARK, uuid.uuid4().hex)
    yield
    wait_until(lambda: not marked("training.launch"), seconds=20)


def test_three_processes_add_up_and_share_the_threads():
    with using_threads(3):
        total, threads = work_together(sums, 3)
        assert torch.get_num_threads() == 3
    assert (total.unique().tolist(), threads) == ([111], 3)
    assert processes.count() == 1


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's table of sockets")
def test_they_listen_on_the_loopback_address_alone(monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "set-for-a-cluster")
    addresses = work_together(listening, 2)
    assert len(addresses) >= 2
    assert set(addresses) <= {"0100007F", "00000000000000000000000001000000"}


@pytest.mark.parametrize("rank", [0, 1])
def test_the_first_raises_anyones_error(rank):
    with pytest.raises(InputError, match=r"episode_7\.h5: is damaged"):
        work_together(partial(failing, rank, refuse), 2)


def test_a_killed_worker_stops_the_work():
    with pytest.raises(OSError, match="one of the training processes has ended"):
        work_together(partial(failing, 1, die), 2)


def test_a_busy_worker_ends_when_the_first_is_killed():
    script = "from tests.training.test_launch import *; work_together(stall, 2)"
    outcome = subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[2])
    assert outcome.returncode == -signal.SIGKILL
