"""Mixed precision. bfloat16 is 2 mm coarse at arm's length, so no geometry may pass through it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import torch
from torch import Tensor, nn

_WIDE = 32  # narrower layers read or write places and rotations, and would gain nothing


@contextmanager
def mixed_precision(model: nn.Module) -> Iterator[None]:
    """Lets the model's wide layers of scalars multiply in bfloat16."""
    wide = [
        layer
        for layer in model.modules()
        if isinstance(layer, nn.Linear) and min(layer.weight.shape) >= _WIDE
    ]
    for layer in wide:
        layer.forward = partial(_in_bfloat16, layer)  # type: ignore[method-assign]
    try:
        yield
    finally:
        for layer in wide:
            del layer.forward


def _in_bfloat16(layer: nn.Linear, inputs: Tensor) -> Tensor:
    with torch.autocast(inputs.device.type, torch.bfloat16):
        return nn.Linear.forward(layer, inputs).to(inputs.dtype)
