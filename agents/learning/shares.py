"""How many processes can share a batch, and how many should."""

import torch

from agents.config import AgentConfig
from maniegs.base.errors import InputError

_MAX_PROCESSES = 4  # each takes about a gigabyte
_MIN_SAMPLES = 2000  # a shorter run is over before a second process has paid for its start


def process_count(config: AgentConfig, device: torch.device, asked: int | None) -> int:
    """By default one for each of torch's threads on a CPU, as far as the batch divides."""
    if asked is not None:
        if asked > 1 and device.type != "cpu":
            raise InputError(f"--processes is for a CPU, not {device}; for GPUs, use torchrun")
        check_shares(config, asked)
        return asked
    samples = config.train.steps * config.train.batch_size  # 0 if the demos are to say
    if device.type != "cpu" or 0 < samples < _MIN_SAMPLES:
        return 1
    counts = range(1, min(_MAX_PROCESSES, torch.get_num_threads()) + 1)
    return max(n for n in counts if not any(size % n for size in _sizes(config).values()))


def check_shares(config: AgentConfig, count: int) -> None:
    """Each process takes every n-th sample of a batch, and so as many rendered ones."""
    for key, size in _sizes(config).items():
        if size % count:
            raise InputError(f"{key} is {size}, which {count} processes cannot share")


def _sizes(config: AgentConfig) -> dict[str, int]:
    return {"train.batch_size": config.train.batch_size, "loss.world_samples": config.world_samples}
