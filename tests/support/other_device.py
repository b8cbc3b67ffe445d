"""A second device for machines that have only a CPU.

Its tensors pose as torch's meta device, but hold real values. Like CUDA's, they refuse to meet a
CPU tensor or NumPy, which true meta tensors let pass in many operations.
"""

from contextlib import contextmanager
from unittest.mock import patch

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode, return_and_correct_aliasing
from torch.utils._pytree import tree_leaves, tree_map, tree_map_only

aten = torch.ops.aten
DEVICE = torch.device("meta", 1)  # with an index, so that caches tell it from the true one
_INDEXING = (aten.index, aten.index_put, aten.index_put_, aten._index_put_impl_)


@contextmanager
def other_device():
    fused = patch("torch.optim.adam._device_dtype_check_for_fused")  # it knows devices by name
    with fused, _Constructors(), _Operations():
        yield DEVICE


class Elsewhere(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, held):
        layout = {"strides": held.stride(), "storage_offset": held.storage_offset()}
        tensor = cls._make_wrapper_subclass(
            cls, held.shape, **layout, dtype=held.dtype, device=DEVICE
        )
        tensor.held = held
        return tensor

    @property
    def is_meta(self):  # or loading weights would be skipped
        return False

    def numpy(self, *, force=False):
        if not force:
            raise TypeError("can't convert a device's tensor to numpy: use Tensor.cpu() first")
        return self.held.numpy(force=True)

    def tolist(self):
        return self.held.tolist()

    def __repr__(self):
        return f"Elsewhere({self.held!r})"

    @classmethod
    def __torch_dispatch__(cls, operation, types, arguments=(), keywords=None):
        keywords = keywords or {}
        _refuse_mixing(operation, arguments, keywords)
        held, named = tree_map(_on_the_host, (arguments, keywords))
        result = operation(*held, **named)
        if operation is aten.copy_.default:
            return arguments[0]
        if keywords.get("device") not in (None, DEVICE):
            return result
        result = tree_map_only(torch.Tensor, cls, result)
        return return_and_correct_aliasing(operation, arguments, keywords, result)


def _on_the_host(value):
    if isinstance(value, torch.device):
        return torch.device("cpu")
    return value.held if isinstance(value, Elsewhere) else value


def _refuse_mixing(operation, arguments, keywords):
    """CUDA takes only three things from the CPU: a copy, a single number, and indices."""
    if operation is aten.copy_.default:
        return
    if operation.overloadpacket in _INDEXING:
        if not isinstance(arguments[0], Elsewhere):
            raise RuntimeError(f"{operation}: a CPU tensor is indexed from the device")
        arguments = arguments[2:]
    for value in tree_leaves((arguments, keywords)):
        if isinstance(value, torch.Tensor) and not isinstance(value, Elsewhere) and value.ndim:
            raise RuntimeError(f"{operation}: expected all tensors to be on the same device")


class _Operations(TorchDispatchMode):
    """Makes the tensors that are asked for on the device."""

    def __torch_dispatch__(self, operation, types, arguments=(), keywords=None):
        if (keywords or {}).get("device") == DEVICE:
            if operation is aten._to_copy.default and not isinstance(arguments[0], Elsewhere):
                return Elsewhere(operation(*arguments, **tree_map(_on_the_host, keywords)))
            return Elsewhere.__torch_dispatch__(operation, types, arguments, keywords)
        return operation(*arguments, **keywords or {})


class _Constructors(TorchFunctionMode):
    """Python's lists would lose their values on their way to the meta device."""

    def __torch_function__(self, function, types, arguments=(), keywords=None):
        keywords = keywords or {}
        if function is torch.Tensor.new_tensor:
            like, *arguments = arguments
            function, keywords = (
                torch.tensor,
                {"dtype": like.dtype, "device": like.device} | keywords,
            )
        if function in (torch.tensor, torch.as_tensor) and not torch.is_tensor(arguments[0]):
            made = function(*arguments, **keywords | {"device": "cpu"})
            return made.to(keywords.get("device") or "cpu")
        if function in (torch.Tensor.__getitem__, torch.Tensor.__setitem__):
            tensor, index, *value = arguments
            parts = index if isinstance(index, tuple) else (index,)
            index = tuple(torch.tensor(part) if isinstance(part, list) else part for part in parts)
            arguments = (tensor, index, *value)
        return function(*arguments, **keywords)
