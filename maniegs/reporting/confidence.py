"""Whether a policy's low confidence went with failure."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean
from typing import Any

import numpy as np

from maniegs.reporting.intervals import wilson_interval

_BANDS = (0.0, 0.5, 0.7, 0.8, 0.9, 1.0)


def auroc(of_successes: Sequence[float], of_failures: Sequence[float]) -> float | None:
    """The chance that a success scores above a failure, with ties as half. None without both."""
    if not (len(of_successes) and len(of_failures)):
        return None
    return float(np.sign(np.subtract.outer(of_successes, of_failures)).mean() + 1) / 2


def against_success(lines: Sequence[dict[str, Any]]) -> dict[str, Any] | None:
    """Success in each band of confidence, in percent. None if no episode has a confidence."""
    rated = [line for line in lines if "confidence" in line]
    if not rated:
        return None
    confidences = np.array([line["confidence"] for line in rated])
    successes = np.array([line["success"] for line in rated])
    warned = np.array([bool(line.get("warnings")) for line in rated])
    bands = np.digitize(confidences, _BANDS[1:-1])
    groups = {
        f"{low:.1f} to {high:.1f}": bands == band
        for band, (low, high) in enumerate(pairwise(_BANDS))
    }
    return {
        "auroc": auroc(confidences[successes].tolist(), confidences[~successes].tolist()),
        "bands": {
            name: _success(successes[members].tolist())
            for name, members in (groups | {"with a warning": warned}).items()
            if members.any()
        },
    }


def _success(outcomes: Sequence[bool]) -> dict[str, Any]:
    rate, episodes = fmean(outcomes), len(outcomes)
    interval = [round(100 * end, 6) for end in wilson_interval(rate, episodes)]
    return {"rate": round(100 * rate, 6), "episodes": episodes, "interval": interval}
