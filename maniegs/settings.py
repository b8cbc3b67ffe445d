"""Range checks for settings, whose types OmegaConf has checked already."""

from math import inf, isfinite

from maniegs.errors import InputError


def check_range(section: object, prefix: str, names: str, low: float, high: float = inf) -> None:
    """Each of the space-separated `names` in `section` must lie from `low` to `high`."""
    for name in names.split():
        value = getattr(section, name)
        if not (isfinite(value) and low <= value <= high):
            allowed = f"at least {low}" if high == inf else f"from {low} to {high}"
            raise InputError(f"{prefix}{name} must be {allowed}, not {value}")


def check_box(name: str, low: list[float], high: list[float]) -> None:
    if not len(low) == len(high) == 3 or not all(a < b for a, b in zip(low, high, strict=True)):
        raise InputError(f"{name}_low and {name}_high must each be x, y, z, with low below high")
