"""What a task is, and the pieces that tasks are written with."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations
from typing import ClassVar

import numpy as np
from scipy.spatial.transform import Rotation

from envs.tabletop.simulation import TABLE_HEIGHT, Simulation
from maniegs.base.arrays import Array
from maniegs.data.colours import COLOURS

POINTING_DOWN = Rotation.from_quat([0, 1, 0, 0])
MIDDLE = np.array([0.2, 0, TABLE_HEIGHT])  # of the table's part that the front camera sees
# For what is pushed along the table: at the usual friction it would tip over instead.
SLIDING = 'priority="1" friction="0.4 0.005 0.0001"'
COASTING = 0.017  # how far it then slides on, once the gripper has stopped
# For a tool's working end: if it scrapes the table, friction would twist it out of the fingers.
POLISHED = 'priority="2" friction="0.1 0.001 0.0001"'
INTANGIBLE = 'contype="0" conaffinity="0"'

_IN_VIEW = np.array([0.34, 0.4, 0])  # so far to either side of the middle
_REACHABLE = (0.05, -0.28), (0.45, 0.28)  # and in the front camera's view
_MARK = 0.045  # half of its side


class Task(ABC):
    """One episode of a task: a variation, in a layout that `rng` draws.

    Stored episodes name their scene by its seed, so a task's draws must never change.
    """

    variations: ClassVar[int]
    lifts: ClassVar[bool] = False  # whether the expert picks a loose thing up
    instructions: list[str]  # RLBench's phrasing first

    @abstractmethod
    def __init__(self, variation: int, rng: np.random.Generator) -> None: ...

    @abstractmethod
    def objects(self) -> str:
        """MJCF bodies to put on the table."""

    @abstractmethod
    def succeeded(self, simulation: Simulation) -> bool:
        """Judged after each action, from the physics alone: the scene may have been turned."""

    @abstractmethod
    def expert(self) -> list[Array]:
        """Actions [9] that solve the task. A stroke [M, 9] passes through all of its poses."""

    def watch(self, simulation: Simulation) -> None:  # noqa: B027 (most tasks need no memory)
        """Called many times during each motion, for events that leave no trace."""


@dataclass(frozen=True, eq=False)
class Placement:
    """An upright frame in the world."""

    position: Array
    turn: Rotation

    def point(self, x: float, y: float, z: float = 0) -> Array:
        return self.position + self.turn.apply([x, y, z])

    def moved(self, x: float, y: float, z: float = 0) -> "Placement":
        return Placement(self.point(x, y, z), self.turn)

    def turned(self, degrees: float) -> "Placement":
        return Placement(self.position, yaw(degrees) * self.turn)

    @property
    def grasp(self) -> Rotation:
        """From above, with the fingers across x.

        Always the same way round: a choice of two equal grasps is hard to learn from few demos.
        """
        return self.turn * POINTING_DOWN

    @property
    def mjcf(self) -> str:
        """As the attributes of a body or a frame."""
        quat = self.turn.as_quat(scalar_first=True)
        return f'pos="{numbers(self.position)}" quat="{numbers(quat)}"'


def place_anywhere(rng: np.random.Generator, radius: float) -> Placement:
    """Any yaw, and any place on the table at which things within `radius` are in view."""
    room = np.maximum(_IN_VIEW - radius, 0)
    return Placement(MIDDLE + rng.uniform(-room, room), yaw(rng.uniform(-180, 180)))


def yaw(degrees: float) -> Rotation:
    return Rotation.from_euler("z", degrees, degrees=True)


def grasp_from_above(
    thing: Placement, ways: int = 2, gripper: Rotation = POINTING_DOWN
) -> Rotation:
    """Fingers across the thing's x: of its `ways` equal grasps, the nearest to `gripper`."""
    grasps = [yaw(360 * way / ways) * thing.grasp for way in range(ways)]
    return min(grasps, key=lambda grasp: (grasp * gripper.inv()).magnitude())


def action(position: Array, rotation: Rotation, *, open_: bool, touching: bool) -> Array:
    """Nine values. A motion that is meant to be `touching` things ignores collisions."""
    return np.array([*position, *rotation.as_quat(), open_, touching], dtype=np.float64)


def take_hold(place: Array, rotation: Rotation, *, grasp: float, clear: float) -> list[Array]:
    """Hover, then lower and close. `grasp` and `clear` are heights above `place`."""
    return [
        action(above(place, clear), rotation, open_=True, touching=False),
        action(above(place, grasp), rotation, open_=False, touching=True),
    ]


def pick_up(place: Array, rotation: Rotation, *, grasp: float, clear: float) -> list[Array]:
    lift = action(above(place, clear), rotation, open_=False, touching=True)
    return [*take_hold(place, rotation, grasp=grasp, clear=clear), lift]


def put_down(place: Array, rotation: Rotation, *, release: float, clear: float) -> list[Array]:
    """Carry, then lower and let go. `release` and `clear` are heights above `place`."""
    return [
        action(above(place, clear), rotation, open_=False, touching=False),
        action(above(place, release), rotation, open_=True, touching=True),
    ]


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


def mark(name: str, placement: Placement, colour: Iterable[float]) -> str:
    """A square painted on the table, and a sensor `name` for a block that stands on it."""
    return f"""
        <body {placement.mjcf}>
          <geom type="box" size="{_MARK} {_MARK} 0.001" rgba="{numbers(colour)} 1" {INTANGIBLE}/>
          <site name="{name}" type="box" size="{_MARK} {_MARK} 0.04"/>
        </body>"""


def cube(name: str, placement: Placement, side: float, colour: str, contact: str = "") -> str:
    """A loose cube that stands on `placement`. `colour` is an MJCF rgba."""
    half = side / 2
    return f"""
        <body name="{name}" {placement.moved(0, 0, half).mjcf}>
          <freejoint/>
          <geom type="box" size="{half} {half} {half}" density="600" rgba="{colour}" {contact}/>
        </body>"""


def above(place: Array, height: float) -> Array:
    return place + np.array([0, 0, height])


def numbers(values: Iterable[float]) -> str:
    """As an MJCF attribute."""
    return " ".join(f"{value:.6f}" for value in values)


def rgba(colour: str) -> str:
    return numbers([*COLOURS[colour], 1])
