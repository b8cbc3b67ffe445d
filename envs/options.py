"""A simulator's options, each stated once: `collect` and `eval` take theirs from these records."""

from dataclasses import dataclass, field, fields
from typing import Any, cast

import numpy as np

from maniegs.base.errors import InputError


def option(default: Any, meaning: str, low: float, high: float, only: str | None = None) -> Any:
    """A field of `Options`. With `only`, it belongs to that one of the two commands."""
    about = {"meaning": meaning, "range": (low, high), "only": only}
    return field(default=default, metadata=about)


@dataclass(frozen=True)
class Options:
    def __post_init__(self) -> None:
        for each in fields(self):
            value, (low, high) = getattr(self, each.name), each.metadata["range"]
            given, shape = np.asarray(value), np.shape(cast(Any, each.default))
            numbers = given.shape == shape and given.dtype.kind in "biuf"
            if not (numbers and ((low <= given) & (given <= high)).all()):
                count = f"{shape[0]} numbers " if shape else ""
                raise InputError(f"{each.name} must be {count}from {low} to {high}, not {value!r}")
