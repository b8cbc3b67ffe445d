"""Dataclasses of tensors that index, stack and change device as one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import torch
from torch import Tensor

from maniegs.base.arrays import Array


@dataclass(frozen=True, eq=False)
class TensorRecord:
    """Base of records whose tensors, and nested records, share their leading axes."""

    @classmethod
    def combine(cls, join: Callable[[list[Tensor]], Tensor], records: Sequence[Self]) -> Self:
        """Join the records' tensors field by field. Other fields come from the first."""
        joined: dict[str, Any] = {}
        for field in fields(records[0]):
            values = [getattr(record, field.name) for record in records]
            if isinstance(values[0], Tensor):
                joined[field.name] = join(values)
            elif isinstance(values[0], TensorRecord):
                joined[field.name] = values[0].combine(join, values)
        return replace(records[0], **joined)

    @classmethod
    def stack(cls, records: Sequence[Self]) -> Self:
        return cls.combine(torch.stack, records)

    @classmethod
    def concatenate(cls, records: Sequence[Self]) -> Self:
        return cls.combine(torch.cat, records)

    def map(self, function: Callable[[Tensor], Tensor]) -> Self:
        changed = dict(vars(self))
        for name, value in changed.items():
            if isinstance(value, Tensor):
                changed[name] = function(value)
            elif isinstance(value, TensorRecord):
                changed[name] = value.map(function)
        return type(self)(**changed)

    def to(self, target: torch.device | torch.dtype | str) -> Self:
        """Move to a device, or cast the floating-point tensors."""
        if isinstance(target, torch.dtype):
            return self.map(
                lambda tensor: tensor.to(target) if tensor.is_floating_point() else tensor
            )
        # Only a copy to the host must be waited for before it is read.
        outwards = torch.device(target).type == "cuda"
        return self.map(lambda tensor: tensor.to(target, non_blocking=outwards))

    def rows(self, index: Array) -> Self:
        """`self[index]` for integers, on the CPU and with no gradient. It is quicker."""
        return self.map(lambda tensor: torch.from_numpy(tensor.numpy().take(index, 0)))

    def __getitem__(self, index: Any) -> Self:
        return self.map(lambda tensor: tensor[index])
