"""Where a model runs."""

import torch

from maniegs.base.errors import InputError


def choose_device(name: str | None = None) -> torch.device:
    """The device called `name`; by default a GPU if there is one."""
    # On CUDA, torch hands batched outer products to Triton, which fails without a C compiler.
    torch.backends.python_native.triton.disable()  # type: ignore[attr-defined]
    if name is None:
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError) as fault:  # a build without CUDA asserts
        raise InputError(f"device '{name}' cannot be used: {str(fault).splitlines()[0]}") from None
