"""Where a model runs."""

import torch

from maniegs.base.console import warn
from maniegs.base.errors import InputError


def choose_device(name: str | None = None) -> torch.device:
    """The device called `name`; by default a GPU if one works."""
    # On CUDA, torch 2.13 hands outer products to Triton, which fails without a C compiler.
    if native := getattr(torch.backends, "python_native", None):
        native.triton.disable()
    if name is None:
        if not torch.cuda.is_available():
            return torch.device("cpu")
        try:
            return choose_device("cuda")
        except InputError as fault:
            warn(f"{fault}. Using the CPU")
            return torch.device("cpu")
    try:
        probe = torch.ones(1, device=name)
        (probe + probe).cpu()  # torch may see a card that it has no kernels for
    except (RuntimeError, AssertionError) as fault:  # a build without CUDA asserts
        raise InputError(f"device '{name}' cannot be used: {str(fault).splitlines()[0]}") from None
    return probe.device
