"""This process and helpers of its own, at the same work on one machine.

A training step is many small operations, which threads share badly. The helpers talk to the first
process over socket pairs, so no port is open, and they end when it does.
"""

import os
import pickle
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from threading import Thread
from typing import Any, TypeVar

import numpy as np
import torch

from maniegs.base.arrays import Array
from maniegs.base.console import silenced
from maniegs.base.errors import InputError

Result = TypeVar("Result")


@dataclass(frozen=True)
class Team:
    rank: int
    count: int
    lines: list[socket.socket]  # the first has one to each helper, and each helper one to it

    def summed(self, values: Array) -> Array:
        """Every member calls this in turn. A helper's error is raised here, in the first."""
        if self.rank:
            _send(self.lines[0], values)
            return _receive(self.lines[0])
        for line in self.lines:
            theirs = _receive(line)
            values = np.add(values, theirs, out=theirs)
        for line in self.lines:
            _send(line, values)
        return values


current: Team | None = None


def work_together(work: Callable[[], Result], count: int) -> Result:
    """Call `work` in `count` processes that share torch's threads. Returns this one's result."""
    if count == 1:
        return work()
    threads = max(1, torch.get_num_threads() // count)
    with ExitStack() as stack:
        lines = [stack.enter_context(_helper(threads)) for _ in range(count - 1)]
        for rank, line in enumerate(lines, 1):
            _send(line, (rank, count, work))
        with _as_member(Team(0, count, lines)), using_threads(threads):
            return work()


@contextmanager
def using_threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def _as_member(team: Team) -> Iterator[None]:
    global current
    current = team
    try:
        yield
    finally:
        current = None


@contextmanager
def _helper(threads: int) -> Iterator[socket.socket]:
    ours, theirs = socket.socketpair()
    with ours:
        with theirs:
            helper = subprocess.Popen(
                [sys.executable, "-Pc", f"from {__name__} import _help; _help({theirs.fileno()})"],
                env=os.environ
                | {"PYTHONPATH": os.pathsep.join(sys.path)}
                | dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS"], str(threads)),
                stdin=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                process_group=0,  # Ctrl-C is for the first alone
            )
        with helper:
            try:
                yield ours
            finally:
                helper.kill()


def _help(descriptor: int) -> None:
    def end_with_the_first() -> None:
        os.read(0, 1)  # returns once its end is closed, even by a kill
        os._exit(1)

    Thread(target=end_with_the_first, daemon=True).start()
    line = socket.socket(fileno=descriptor)
    try:
        rank, count, work = _receive(line)
        with _as_member(Team(rank, count, [line])), silenced(True):
            work()
    except (InputError, OSError) as error:
        _send(line, error)


def _send(line: socket.socket, message: object) -> None:
    # If the other has gone, the next `_receive` tells why.
    with suppress(ConnectionError), line.makefile("wb") as stream:
        pickle.dump(message, stream, pickle.HIGHEST_PROTOCOL)


def _receive(line: socket.socket) -> Any:
    try:
        with line.makefile("rb") as stream:  # it cannot read ahead: the two ends take turns
            message = pickle.load(stream)
    except (EOFError, ConnectionError, pickle.UnpicklingError):
        raise ChildProcessError(
            "one of the training processes has ended, perhaps for lack of memory. "
            "Run the command again to resume; `--processes 1` needs the least"
        ) from None
    if isinstance(message, Exception):
        raise message
    return message
