"""Training in several processes under `torchrun`. Without it, all of this is for one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import torch
import torch.distributed as distributed
from torch import Tensor

from maniegs.base.console import silenced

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
    return distributed.get_world_size() if _active() else 1


def rank() -> int:
    return distributed.get_rank() if _active() else 0


def is_first() -> bool:
    return rank() == 0


def wait_for_all() -> None:
    if _active():
        distributed.barrier()


def summed(value: Tensor) -> Tensor:
    """The sum over all processes, without a gradient."""
    total = value.detach().clone()
    if _active():
        distributed.all_reduce(total)
    return total


def _active() -> bool:
    return distributed.is_available() and distributed.is_initialized()
