"""Dataclasses of tensors that index, stack and change device as one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import torch
from torch import Tensor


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
        return self.combine(lambda tensors: function(tensors[0]), [self])

    def to(self, target: torch.device | torch.dtype | str) -> Self:
        """Move to a device, or cast the floating-point tensors."""
        if isinstance(target, torch.dtype):
            return self.map(
                lambda tensor: tensor.to(target) if tensor.is_floating_point() else tensor
            )
        return self.map(lambda tensor: tensor.to(target))

    def __getitem__(self, index: Any) -> Self:
        return self.map(lambda tensor: tensor[index])
