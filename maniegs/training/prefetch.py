"""Drawing the batches of the next steps while this one runs."""

import os
from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

import torch
from torch.utils.data import DataLoader, Dataset

from maniegs.training import processes

Batch = TypeVar("Batch")

_MOST_PROCESSES = 8


def drawing_processes(device: torch.device) -> int:
    """One core would starve a GPU. On a CPU, drawing ahead would only stall the step."""
    cores = (os.cpu_count() or 1) // processes.count()
    return min(_MOST_PROCESSES, max(1, cores - 1)) if device.type == "cuda" else 0


def prefetched(draw: Callable[[int], Batch], end: int, workers: int) -> Callable[[int], Batch]:
    """`draw`, for steps that are asked for once each and in order, up to `end`."""
    batches: Iterator[Batch] | None = None

    def batch(step: int) -> Batch:
        nonlocal batches
        batches = batches or iter(
            DataLoader(
                _Steps(draw),
                batch_size=None,
                sampler=range(step, end),
                num_workers=workers,
                multiprocessing_context="fork",  # a sampler is large, and cannot be pickled
                generator=torch.Generator(),
            )
        )
        return next(batches)

    return batch if workers else draw


class _Steps(Dataset[Batch], Generic[Batch]):
    def __init__(self, draw: Callable[[int], Batch]) -> None:
        self._draw = draw

    def __getitem__(self, step: int) -> Batch:
        return self._draw(step)
