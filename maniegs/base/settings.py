"""Range checks for settings, whose types pydantic has checked already."""

from collections.abc import Collection
from math import inf, isfinite

from maniegs.base.errors import InputError, unknown_name


def check_range(section: object, prefix: str, names: str, low: float, high: float = inf) -> None:
    """Each of the space-separated `names` in `section` must lie from `low` to `high`."""
    for name in names.split():
        value = getattr(section, name)
        if not (isfinite(value) and low <= value <= high):
            allowed = f"at least {low}" if high == inf else f"from {low} to {high}"
            raise InputError(f"{prefix}{name} must be {allowed}, not {value}")


def check_choice(section: object, prefix: str, name: str, known: Collection[str]) -> None:
    """The setting `name` must be one of `known`, in any letter case. It is kept in lower case."""
    if (value := getattr(section, name)).lower() not in known:
        raise unknown_name(prefix + name, value, known)
    object.__setattr__(section, name, value.lower())


def check_box(name: str, low: list[float], high: list[float]) -> None:
    if not len(low) == len(high) == 3 or not all(a < b for a, b in zip(low, high, strict=True)):
        raise InputError(f"{name}_low and {name}_high must each be x, y, z, with low below high")
