"""Small fixed tensors, copied to each device once: every copy makes the host wait for a GPU."""

from functools import cache

import torch
from torch import Tensor


def constant(values: tuple[float, ...], like: Tensor) -> Tensor:
    """`values` on the device and in the precision of `like`. Never write to it."""
    return _constant(values, like.dtype, like.device)


@cache
@torch.inference_mode(False)
def _constant(values: tuple[float, ...], dtype: torch.dtype, device: torch.device) -> Tensor:
    return torch.tensor(values, dtype=dtype).to(device)
