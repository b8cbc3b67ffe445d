"""Drag a cube onto the named one of four squares, with a stick."""

import numpy as np

from envs.tabletop.simulation import Simulation
from envs.tabletop.task import (
    COASTING,
    POLISHED,
    SLIDING,
    Task,
    action,
    cube,
    mark,
    place_anywhere,
    take_hold,
)
from maniegs.base.arrays import Array
from maniegs.data.colours import COLOURS

_SQUARES = (0, 5, 6, 7)  # their colours' indices, counted from the named one
_BEARINGS = (-63, -21, 21, 63)  # of the squares, from the cube
_DISTANCE = 0.19
_SIDE, _THICKNESS = 0.045, 0.024  # of the cube, and of the stick
_REACH = 0.15  # from the stick's handle to where it meets the cube
_GRASP, _SKIM = 0.02, 0.01  # the fingertips' height on the stick, and the stick's as it drags


class ReachAndDrag(Task):
    variations = len(COLOURS)
    lifts = True

    def __init__(self, variation: int, rng: np.random.Generator) -> None:
        colours = [list(COLOURS)[(variation + offset) % len(COLOURS)] for offset in _SQUARES]
        self.colour = colours[0]
        self.cube = place_anywhere(rng, radius=0.26)
        # From the cube, +x leads to a square.
        self.ways = dict(
            zip(colours, map(self.cube.turned, rng.permutation(_BEARINGS)), strict=True)
        )
        self.handle = self.cube.moved(-0.092, 0).turned(90 + rng.uniform(-10, 10))
        self.instructions = [
            f"use the stick to drag the cube onto the {self.colour} target",
            f"rake the cube to the {self.colour} square with the stick",
            f"take the stick and draw the cube over to the {self.colour} mark",
        ]

    def objects(self) -> str:
        half = _THICKNESS / 2
        marks = "".join(
            mark(colour, way.moved(_DISTANCE, 0), COLOURS[colour])
            for colour, way in self.ways.items()
        )
        return f"""{marks}{cube("cube", self.cube, _SIDE, "0.6 0.75 0.9 1", SLIDING)}
            <body name="stick" {self.handle.moved(0, 0, half).mjcf}>
              <freejoint/>
              <geom type="box" pos="0 0 0.012" size="0.03 0.016 0.018" mass="0.04" rgba="0.3 0.2 0.15 1"/>
              <geom type="box" pos="0.1 0 0" size="0.13 {half} {half}" mass="0.02" rgba="0.6 0.4 0.25 1" {POLISHED}/>
            </body>"""

    def succeeded(self, simulation: Simulation) -> bool:
        return simulation.senses(self.colour, "cube")

    def expert(self) -> list[Array]:
        way, grasp = self.ways[self.colour], self.handle.grasp
        across = way.turned(90).grasp
        behind, end = -0.07, _DISTANCE - COASTING - (_SIDE + _THICKNESS) / 2
        low = _GRASP + _SKIM
        return [
            *take_hold(self.handle.position, grasp, grasp=_GRASP, clear=0.12),
            # So high that the hand hides none of the squares when one has to be chosen.
            action(self.cube.point(0, 0, 0.2), grasp, open_=False, touching=True),
            action(way.point(behind, -_REACH, 0.11), across, open_=False, touching=False),
            action(way.point(behind, -_REACH, low), across, open_=False, touching=True),
            action(way.point(end, -_REACH, low), across, open_=False, touching=True),
        ]
