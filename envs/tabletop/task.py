"""What a task is, and the pieces that tasks are written with."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from itertools import combinations
from typing import ClassVar

import numpy as np
from scipy.spatial.transform import Rotation

from envs.tabletop.simulation import TABLE_HEIGHT, Simulation
from maniegs.data.colours import COLOURS
from maniegs.geometry.poses import Array

POINTING_DOWN = Rotation.from_quat([0, 1, 0, 0])

_REACHABLE = (0.05, -0.28), (0.45, 0.28)  # and in the front camera's view


class Task(ABC):
    """One episode of a task: a variation, in a layout that `rng` draws."""

    variations: ClassVar[int]
    instructions: list[str]  # RLBench's phrasing first

    @abstractmethod
    def __init__(self, variation: int, rng: np.random.Generator) -> None: ...

    @abstractmethod
    def objects(self) -> str:
        """MJCF bodies to put on the table."""

    @abstractmethod
    def succeeded(self, simulation: Simulation) -> bool:
        """Judged from the physics, after each action."""

    @abstractmethod
    def expert(self) -> list[Array]:
        """Actions that solve the task."""

    def watch(self, simulation: Simulation) -> None:  # noqa: B027 (most tasks need no memory)
        """Called many times during each motion, for events that leave no trace."""


def action(position: Array, rotation: Rotation, *, open_: bool, touching: bool) -> Array:
    """Nine values. A motion that is meant to be `touching` things ignores collisions."""
    return np.array([*position, *rotation.as_quat(), open_, touching], dtype=np.float64)


def scatter(rng: np.random.Generator, count: int, apart: float) -> Array:
    """Places [count, 3] on the table, at least `apart` from each other."""
    while True:
        places = rng.uniform(*_REACHABLE, (count, 2))
        if all(np.linalg.norm(a - b) >= apart for a, b in combinations(places, 2)):
            return np.column_stack([places, np.full(count, TABLE_HEIGHT)])


def other_colours(rng: np.random.Generator, count: int, taken: Iterable[str]) -> list[str]:
    used = set(taken)
    free = [name for name in COLOURS if name not in used]
    return [free[index] for index in rng.choice(len(free), count, replace=False)]


def above(place: Array, height: float) -> Array:
    return place + np.array([0, 0, height])


def numbers(values: Iterable[float]) -> str:
    """As an MJCF attribute."""
    return " ".join(f"{value:.6f}" for value in values)


def rgba(colour: str) -> str:
    return numbers([*COLOURS[colour], 1])
