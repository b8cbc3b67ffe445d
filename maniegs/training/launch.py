"""Starting more processes on this machine, joined to this one by `torch.distributed`.

A training step is many small operations, which threads share badly. The processes meet through a
file, listen on the loopback address alone, and end when the first does.
"""

import os
import pickle
import shutil
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import TypeVar

import torch
import torch.distributed as distributed

from maniegs.base.console import silenced
from maniegs.base.errors import InputError
from maniegs.base.files import write_bytes
from maniegs.training.processes import TIMEOUT, PeerLostError, peers_watched, using_threads

Result = TypeVar("Result")

_MEETING_TIMEOUT = timedelta(minutes=2)  # only a process that died as it started takes so long


def work_together(work: Callable[[], Result], count: int) -> Result:
    """Call `work` in `count` processes that share torch's threads. Returns this one's result."""
    if count == 1:
        return work()
    threads = max(1, torch.get_num_threads() // count)
    with TemporaryDirectory(ignore_cleanup_errors=True) as name, ExitStack() as stack:
        write_bytes((folder := Path(name)) / "work", pickle.dumps(work))
        for rank in range(1, count):
            stack.enter_context(_worker(folder, rank, count, threads))
        try:
            with _joined(folder, 0, count), using_threads(threads):
                return work()
        except PeerLostError:
            if errors := sorted(folder.glob("error-*")):
                raise InputError(errors[0].read_text("utf-8")) from None
            raise


@contextmanager
def _joined(folder: Path, rank: int, count: int) -> Iterator[None]:
    store = distributed.FileStore(str(folder / "store"), count)
    os.environ["GLOO_SOCKET_IFNAME"] = socket.if_indextoname(1)  # the loopback: lo, or lo0
    with peers_watched():
        distributed.init_process_group(
            "gloo", store=store, rank=rank, world_size=count, timeout=_MEETING_TIMEOUT
        )
    try:
        assert distributed.group.WORLD
        distributed.group.WORLD.set_timeout(TIMEOUT)
        yield
    finally:
        distributed.destroy_process_group()


@contextmanager
def _worker(folder: Path, rank: int, count: int, threads: int) -> Iterator[None]:
    with subprocess.Popen(
        [sys.executable, "-Pm", __name__, folder, str(rank), str(count)],
        env=os.environ
        | {"PYTHONPATH": os.pathsep.join(sys.path)}
        | dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS"], str(threads)),
        stdin=subprocess.PIPE,
        process_group=0,  # Ctrl-C is for the first alone
    ) as process:
        try:
            yield
        finally:
            process.kill()


def _work(folder: Path, rank: int, count: int) -> None:
    def end_with_the_first() -> None:
        os.read(0, 1)  # returns once its end is closed, even by a kill
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(1)

    Thread(target=end_with_the_first, daemon=True).start()
    with _joined(folder, rank, count), silenced(True):
        try:
            pickle.loads((folder / "work").read_bytes())()
        except PeerLostError:
            pass  # the first reports it
        except (InputError, OSError) as error:
            write_bytes(folder / f"error-{rank}", str(error).encode())


if __name__ == "__main__":
    _work(Path(sys.argv[1]), *map(int, sys.argv[2:]))
