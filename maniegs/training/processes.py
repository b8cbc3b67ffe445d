"""Training in several processes: a team, or those of `torchrun`. Else all of this is for one."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import TypeVar

import torch
import torch.distributed as distributed
from torch import Tensor

from maniegs.base.console import silenced
from maniegs.training import team

Item = TypeVar("Item")

_PATIENCE = timedelta(hours=6)  # the others wait while the first records demos or validates


@contextmanager
def joined(device: torch.device) -> Iterator[torch.device]:
    """Meet the other processes, and take this one's GPU. Only the first one speaks."""
    if not (distributed.is_available() and distributed.is_torchelastic_launched()):
        yield device
        return
    if device.type == "cuda":
        torch.cuda.set_device(device := torch.device("cuda", int(os.environ["LOCAL_RANK"])))
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=_PATIENCE)
    try:
        with silenced(not is_first()):
            yield device
    finally:
        distributed.destroy_process_group()


def count() -> int:
    if team.current:
        return team.current.count
    return distributed.get_world_size() if _under_torchrun() else 1


def rank() -> int:
    if team.current:
        return team.current.rank
    return distributed.get_rank() if _under_torchrun() else 0


def is_first() -> bool:
    return rank() == 0


def share_of(items: Sequence[Item]) -> Sequence[Item]:
    """Every n-th, and other ones in each of the n processes."""
    return items[rank() :: count()]


def wait_for_all() -> None:
    if team.current:
        summed(torch.zeros(1))
    elif _under_torchrun():
        distributed.barrier()


@contextmanager
def first_ahead() -> Iterator[None]:
    """The others enter once the first has left. Meanwhile it has the threads of its whole team."""
    if is_first():
        with team.using_threads(torch.get_num_threads() * (count() if team.current else 1)):
            yield
        wait_for_all()
    else:
        wait_for_all()
        yield


def summed(value: Tensor) -> Tensor:
    """The sum over all processes, without a gradient."""
    if team.current:
        return torch.as_tensor(team.current.summed(value.detach().numpy()))
    total = value.detach().clone()
    if _under_torchrun():
        distributed.all_reduce(total)
    return total


def all_summed(values: Sequence[Tensor]) -> Sequence[Tensor]:
    """`summed` of each, in one exchange."""
    if count() == 1 or not values:
        return values
    flat = summed(torch.cat([value.flatten() for value in values]))
    parts = flat.split([value.numel() for value in values])
    return [part.view_as(value) for part, value in zip(parts, values, strict=True)]


def _under_torchrun() -> bool:
    return distributed.is_available() and distributed.is_initialized()
