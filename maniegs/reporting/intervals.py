"""95 % intervals for success rates."""

from collections.abc import Sequence
from math import sqrt
from statistics import NormalDist, fmean
from typing import NamedTuple

_Z = NormalDist().inv_cdf(0.975)


class Score(NamedTuple):
    rate: float  # 0 to 1
    episodes: int


def wilson_interval(rate: float, episodes: float) -> tuple[float, float]:
    pull = _Z**2 / episodes
    middle = (rate + pull / 2) / (1 + pull)
    radius = sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
    return max(0.0, min(rate, middle - radius)), min(1.0, max(rate, middle + radius))


def stratified_interval(rates: Sequence[float], episodes: Sequence[int]) -> tuple[float, float]:
    """For the mean over tasks: Wilson's interval at the sample size that gives its variance.

    Tasks are fixed, so only the spread within each counts. Where there is none, as when every
    episode succeeds, the true sample size stands in and the interval keeps a width.
    """
    mean, tasks = fmean(rates), len(rates)
    variance = sum(p * (1 - p) / n for p, n in zip(rates, episodes, strict=True)) / tasks**2
    size = mean * (1 - mean) / variance if variance else tasks**2 / sum(1 / n for n in episodes)
    return wilson_interval(mean, size)


def paired_interval(gained: int, lost: int, pairs: int) -> tuple[float, float]:
    """For the difference of two rates on the same episodes: Agresti and Min's interval.

    It adds half an episode to each of the four outcomes, so it keeps a width when none differs.
    """
    size = pairs + 2
    radius = _Z * sqrt(gained + lost + 1 - (gained - lost) ** 2 / size) / size
    middle = (gained - lost) / size
    return max(-1.0, middle - radius), min(1.0, middle + radius)
