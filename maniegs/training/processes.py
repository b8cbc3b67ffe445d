"""Training in several processes: those of `launch`, or of `torchrun`. Else this is for one."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from textwrap import shorten
from typing import TypeVar

import torch
import torch.distributed as distributed
from torch import Tensor

from maniegs.base.console import silenced

Item = TypeVar("Item")

TIMEOUT = timedelta(hours=6)  # the others wait while the first records demos or validates


class PeerLostError(ChildProcessError):
    """Another of the processes has ended."""


@contextmanager
def joined(device: torch.device) -> Iterator[torch.device]:
    """Meet the other processes of `torchrun`, and take this one's GPU. Only the first speaks."""
    if not (distributed.is_available() and distributed.is_torchelastic_launched()):
        yield device
        return
    if device.type == "cuda":
        torch.cuda.set_device(device := torch.device("cuda", int(os.environ["LOCAL_RANK"])))
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=TIMEOUT)
    try:
        with silenced(not is_first()):
            yield device
    finally:
        distributed.destroy_process_group()


def count() -> int:
    return distributed.get_world_size() if _is_distributed() else 1


def rank() -> int:
    return distributed.get_rank() if _is_distributed() else 0


def is_first() -> bool:
    return rank() == 0


def share_of(items: Sequence[Item]) -> Sequence[Item]:
    """Every n-th, and other ones in each of the n processes."""
    return items[rank() :: count()]


def wait_for_all() -> None:
    if _is_distributed():
        with peers_watched():
            distributed.barrier()


@contextmanager
def first_ahead() -> Iterator[None]:
    """The others enter once the first has left. Meanwhile it has the threads of its workers."""
    if is_first():
        idle = 1 if distributed.is_torchelastic_launched() else count()
        with using_threads(torch.get_num_threads() * idle):
            yield
        wait_for_all()
    else:
        wait_for_all()
        yield


def summed(value: Tensor) -> Tensor:
    """The sum over all processes, without a gradient."""
    total = value.detach().clone()
    if _is_distributed():
        with peers_watched():
            distributed.all_reduce(total)
    return total


def all_summed(values: Sequence[Tensor]) -> Sequence[Tensor]:
    """`summed` of each, in one exchange."""
    if count() == 1 or not values:
        return values
    flat = summed(torch.cat([value.flatten() for value in values]))
    parts = flat.split([value.numel() for value in values])
    return [part.view_as(value) for part, value in zip(parts, values, strict=True)]


@contextmanager
def peers_watched() -> Iterator[None]:
    """gloo reports a closed connection as a bare `RuntimeError`."""
    try:
        yield
    except RuntimeError as fault:
        if _is_distributed() and distributed.get_backend() != "gloo":
            raise
        raise PeerLostError(
            "one of the training processes has ended or cannot be reached, perhaps for lack of "
            "memory. Run the command again to resume; `--processes 1` needs the least. "
            f"torch says: {shorten(str(fault), 200)}"
        ) from fault


@contextmanager
def using_threads(threads: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def _is_distributed() -> bool:
    return distributed.is_available() and distributed.is_initialized()
