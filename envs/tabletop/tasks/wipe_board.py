"""Rub a line off a whiteboard. A touch leaves it there: the fingers must press all the way."""

import numpy as np

from envs.tabletop.simulation import Simulation
from envs.tabletop.task import INTANGIBLE, POLISHED, Task, action, place_anywhere
from maniegs.base.arrays import Array

_TOP = 0.02  # of the board
_DOTS = np.linspace(-0.06, 0.06, 7)  # along its x
_TIP, _PRESS = 0.005, 0.004  # metres: of the fingers beyond their frame, and aimed into the board
_WIPED_WITHIN, _LEAST_FORCE = 0.02, 80  # metres, and newtons


class WipeBoard(Task):
    variations = 1

    def __init__(self, variation: int, rng: np.random.Generator) -> None:
        self.board = place_anywhere(rng, radius=0.18)
        self.left = set(range(len(_DOTS)))
        self.instructions = ["wipe the board", "rub the line off the board", "clean the whiteboard"]

    def objects(self) -> str:
        dots = "".join(
            f'<geom name="dot{index}" type="box" pos="{x} 0 {_TOP}" size="0.01 0.012 0.0005" rgba="0.05 0.05 0.1 1" {INTANGIBLE}/>'
            for index, x in enumerate(_DOTS)
        )
        return f"""
            <body name="board" {self.board.mjcf}>
              <geom type="box" pos="0 0 {_TOP / 2}" size="0.12 0.07 {_TOP / 2}" rgba="1 1 1 1" {POLISHED}/>
              <geom type="box" pos="-0.135 0 0.02" size="0.015 0.07 0.02" rgba="0.1 0.55 0.25 1"/>
              {dots}
            </body>"""

    def watch(self, simulation: Simulation) -> None:
        if simulation.force_on("board") > _LEAST_FORCE:
            for index in tuple(self.left):
                gap = simulation.data.geom(f"dot{index}").xpos - simulation.gripper_pose[:3]
                if np.linalg.norm(gap) < _WIPED_WITHIN:
                    simulation.model.geom(f"dot{index}").rgba[:3] = 1
                    self.left.remove(index)

    def succeeded(self, simulation: Simulation) -> bool:
        return not self.left

    def expert(self) -> list[Array]:
        def at(x: float, height: float, touching: bool = True) -> Array:
            place = self.board.point(x, 0, _TOP + _TIP + height)
            return action(place, self.board.grasp, open_=False, touching=touching)

        start, end = _DOTS[0] - 0.015, _DOTS[-1] + 0.015
        stroke = [at(start, 0.08), at(start, -_PRESS), at(end, -_PRESS), at(end, 0.08)]
        return [at(start, 0.08, touching=False), np.array(stroke)]
