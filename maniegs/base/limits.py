"""Sizes past which input is refused before it is loaded."""

from pathlib import Path

from maniegs.base.errors import InputError

_LIMITS = {
    "pixels a side": 4096,
    "frames": 100_000,
    "bytes of pickle": 2**30,
    "bytes in one array": 2**27,  # the largest depth image, in float64
    "splats": 20_000_000,
    "characters of instruction": 1000,
}


def check_limit(source: Path | str, count: int, unit: str) -> None:
    if count > _LIMITS[unit]:
        raise InputError(f"{source}: {count:,} {unit}, and the limit is {_LIMITS[unit]:,}")
