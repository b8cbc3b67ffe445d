"""Times as loggers write them, in tables and in the names of files."""

import re
from collections.abc import Sequence

import numpy as np

from maniegs.base.arrays import Array

_UNITS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
_SINCE_1970 = 1e9, 4e9  # seconds, in this century
_LONGEST_STEP = 1.5  # seconds


def read_stamps(texts: Sequence[str]) -> Array:
    """Numbers that may be decimals, or SEC.NSEC without leading zeros: whichever are more even."""
    parts = [re.fullmatch(r"([0-9]+)(?:[._-]([0-9]+))?", text) for text in texts]
    wholes = np.array([float(part[1]) if part else np.nan for part in parts])
    fractions = [part[2] or "0" if part else "0" for part in parts]
    decimals = wholes + [float(f"0.{digits}") for digits in fractions]
    places = max(map(len, fractions))
    if len(parts) < 3 or places not in (3, 6, 9) or any(re.match("0.", f) for f in fractions):
        return decimals
    unpadded = wholes + np.array(fractions, float) / 10.0**places
    return min(decimals, unpadded, key=lambda times: np.diff(np.sort(times)).std())


def to_seconds(stamps: Array, name: str = "") -> Array | None:
    """By the unit that ends `name`, or that their size shows. None if they only count frames."""
    known = np.unique(stamps[np.isfinite(stamps)])
    if named := re.search(r"(?:_|[(\[])(s|ms|us|ns)(?:ecs?)?[)\]]?$", name.replace("μ", "u")):
        return stamps * _UNITS[named[1]]
    if len(known) < 2:
        return None
    middle, step = np.median(known), np.median(np.diff(known))
    for unit in _UNITS.values():
        if _SINCE_1970[0] < middle * unit < _SINCE_1970[1] and step * unit < _LONGEST_STEP:
            return stamps * unit
    fitting = (unit for unit in _UNITS.values() if step * unit < _LONGEST_STEP)
    return None if step == 1 else stamps * next(fitting, _UNITS["ns"])
