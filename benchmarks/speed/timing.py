"""Timing pieces of work in turn, so that a busy machine slows them alike."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median

from maniegs.data.episode import Episode

clock = time.perf_counter


@dataclass(frozen=True)
class Ratio:
    name: str
    numerator: float
    denominator: float
    at_least: float | None = None
    at_most: float | None = None
    unit: str = "s"

    def row(self) -> list[str]:
        value = self.numerator / self.denominator
        sides = [f"{side:.3g} {self.unit}" for side in (self.numerator, self.denominator)]
        if self.at_least is not None:
            target, met = f"≥ {self.at_least:g}", value >= self.at_least
        else:
            target, met = f"≤ {self.at_most:g}", value <= (self.at_most or 0)
        return [self.name, *sides, f"{value:.3g}", target, "yes" if met else "NO"]


def seconds(work: Callable[[], object]) -> float:
    start = clock()
    work()
    return clock() - start


def medians(*works: Callable[[], object], rounds: int = 9) -> list[float]:
    """Each one's seconds, after a round that warms it up."""
    times = [[seconds(work) for work in works] for _ in range(rounds + 1)]
    return [median(of_work) for of_work in zip(*times[1:], strict=True)]


def spread(episodes: Sequence[Episode], count: int) -> list[Episode]:
    """About so many, from all tasks."""
    return list(episodes[:: max(1, len(episodes) // count)])
