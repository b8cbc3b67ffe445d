"""Move the named one of two meats from the grill to the board at its side, and let go."""

import numpy as np

from envs.tabletop.simulation import Simulation
from envs.tabletop.task import Task, pick_up, place_anywhere, put_down
from maniegs.base.arrays import Array

_MEATS = ("chicken", "steak")
_TOP = 0.06  # of the grill and of the board
_BOARD = 0.19  # from the grill's middle, along its +x
_GRASP, _CLEAR = 0.016, 0.12  # above the top


class MeatOffGrill(Task):
    variations = len(_MEATS)
    lifts = True

    def __init__(self, variation: int, rng: np.random.Generator) -> None:
        self.meat = _MEATS[variation]
        self.grill = place_anywhere(rng, radius=0.22).moved(-0.08, 0, _TOP)
        self.places = {
            meat: self.grill.moved(rng.uniform(-0.02, 0.02), y).turned(rng.uniform(-20, 20))
            for meat, y in zip(_MEATS, rng.permutation([-0.06, 0.06]), strict=True)
        }
        self.instructions = [
            f"take the {self.meat} off the grill",
            f"move the {self.meat} from the grill to the board",
            f"the {self.meat} is done, so lay it beside the grill",
        ]

    def objects(self) -> str:
        bars = "".join(
            f'<geom type="box" pos="{x} 0 -0.002" size="0.008 0.115 0.002" rgba="0.4 0.4 0.42 1"/>'
            for x in np.linspace(-0.075, 0.075, 7)
        )
        return f"""
            <body {self.grill.mjcf}>
              <geom type="box" pos="0 0 {-_TOP / 2 - 0.002}" size="0.09 0.12 {_TOP / 2 - 0.002}" rgba="0.15 0.15 0.17 1"/>
              {bars}
              <geom type="box" pos="{_BOARD} 0 {-_TOP / 2}" size="0.08 0.08 {_TOP / 2}" rgba="0.9 0.92 0.95 1"/>
              <site name="board" type="box" pos="{_BOARD} 0 0.025" size="0.08 0.08 0.025"/>
            </body>
            <body name="chicken" {self.places["chicken"].mjcf}>
              <freejoint/>
              <geom type="box" pos="0 0 0.018" size="0.03 0.02 0.018" mass="0.08" rgba="0.95 0.62 0.2 1"/>
              <geom type="capsule" fromto="0.03 0 0.02 0.06 0 0.02" size="0.009" mass="0.005" rgba="1 0.97 0.88 1"/>
            </body>
            <body name="steak" {self.places["steak"].mjcf}>
              <freejoint/>
              <geom type="box" pos="0 0 0.013" size="0.045 0.023 0.013" mass="0.1" rgba="0.65 0.15 0.15 1"/>
            </body>"""

    def succeeded(self, simulation: Simulation) -> bool:
        return simulation.senses("board", self.meat) and not simulation.holds_something()

    def expert(self) -> list[Array]:
        place = self.places[self.meat]
        return [
            *pick_up(place.position, place.grasp, grasp=_GRASP, clear=_CLEAR),
            *put_down(
                self.grill.point(_BOARD, 0), place.grasp, release=_GRASP + 0.008, clear=_CLEAR
            ),
        ]
