"""RLBench's pickles, read through an allow-list so that they cannot run code."""

import pickle
from pathlib import Path
from typing import Any

from maniegs.base.errors import InputError, reading
from maniegs.base.limits import check_limit

_RECORDS = {("rlbench.demo", "Demo"), ("rlbench.backend.observation", "Observation")}
_NUMPY = {
    ("numpy", "ndarray"),
    ("numpy", "dtype"),
    ("numpy._core.multiarray", "_reconstruct"),
    ("numpy._core.multiarray", "scalar"),
    ("numpy._core.numeric", "_frombuffer"),
}


class Record:
    """Holds the attributes of an RLBench demo or observation."""


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) in _RECORDS:
            return Record
        current = module.replace("numpy.core.", "numpy._core.")  # renamed in NumPy 2
        if (current, name) in _NUMPY:
            return super().find_class(current, name)
        raise pickle.UnpicklingError(
            f"it names {module}.{name}, and only RLBench's records and NumPy arrays are allowed"
        )


def read_pickle(path: Path) -> Any:
    # A damaged pickle can raise nearly any exception.
    with reading(path, "the pickle", Exception), path.open("rb") as file:
        check_limit(path, path.stat().st_size, "bytes of pickle")
        if not file.peek(1):
            raise InputError(f"{path}: the pickle is empty")
        return _Unpickler(file).load()
