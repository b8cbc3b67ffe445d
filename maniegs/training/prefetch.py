"""Drawing the next step's batch while this step runs."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import torch

Batch = TypeVar("Batch")


@contextmanager
def prefetched(
    draw: Callable[[int], Batch], device: torch.device
) -> Iterator[Callable[[int], Batch]]:
    """`draw`, a step ahead on a thread. Not on a CPU, where it would stall the step."""
    ahead: dict[int, Future[Batch]] = {}

    def batch(step: int) -> Batch:
        drawing = ahead.pop(step, None) or thread.submit(draw, step)
        ahead[step + 1] = thread.submit(draw, step + 1)
        return drawing.result()

    with ThreadPoolExecutor(1) as thread:
        yield draw if device.type == "cpu" else batch
