"""RLBench's options: those of the protocol, and two that change no result."""

from dataclasses import dataclass
from math import inf

from envs.options import option
from envs.rlbench.protocol import Protocol


@dataclass(frozen=True)
class RLBenchOptions(Protocol):
    timeout: float = option(300.0, "seconds of silence that count as a hang", 1, inf)
    extra_views: int = option(3, "views for auxiliary losses", 0, 99, only="collect")
