"""Drop a square nut over a square peg. The expert takes whichever turn is nearest, as people do."""

import numpy as np

from envs.tabletop.simulation import Simulation
from envs.tabletop.task import Placement, Task, action, grasp_from_above, scatter, take_hold, yaw
from maniegs.base.arrays import Array

# Half sides, in metres, which are about those of robosuite's task.
_HOLE, _NUT, _THICKNESS, _PEG, _PEG_HEIGHT = 0.0227, 0.0437, 0.01, 0.016, 0.05
_HANDLE = 0.062  # from the nut's middle


class SquareNut(Task):
    variations = 1
    lifts = True

    def __init__(self, variation: int, rng: np.random.Generator) -> None:
        places, turns = scatter(rng, 2, apart=0.24), rng.uniform(-180, 180, 2)
        self.nut, self.peg = map(Placement, places, map(yaw, turns))
        self._along, self._heights = rng.uniform(-0.006, 0.006), rng.uniform(0.13, 0.18, 3)
        self._wobble = rng.normal(0, 0.001, (2, 2))
        self.instructions = ["put the square nut on the square peg", "slip the nut over the peg"]

    def objects(self) -> str:
        middle, width, brass = (_HOLE + _NUT) / 2, (_NUT - _HOLE) / 2, 'rgba="0.55 0.35 0.1 1"'
        sides = "".join(
            f"""
            <geom type="box" pos="{side * middle} 0 0" size="{width} {_NUT} {_THICKNESS}" density="300" {brass}/>
            <geom type="box" pos="0 {side * middle} 0" size="{_HOLE} {width} {_THICKNESS}" density="300" {brass}/>"""
            for side in (-1, 1)
        )
        return f"""
            <body name="peg" {self.peg.moved(0, 0, _PEG_HEIGHT).mjcf}>
              <geom type="box" size="{_PEG} {_PEG} {_PEG_HEIGHT}" rgba="0.5 0.55 0.6 1"/>
            </body>
            <body name="nut" {self.nut.moved(0, 0, _THICKNESS).mjcf}>
              <freejoint/>{sides}
              <geom type="box" pos="{_HANDLE} 0 0" size="0.022 0.016 {_THICKNESS}" density="300" {brass}/>
            </body>"""

    def succeeded(self, simulation: Simulation) -> bool:
        offset = simulation.data.body("nut").xpos - simulation.data.body("peg").xpos
        is_on = np.linalg.norm(offset[:2]) < _PEG and offset[2] < 2 * _THICKNESS - _PEG_HEIGHT
        return bool(is_on and not simulation.touches_gripper("nut"))

    def expert(self) -> list[Array]:
        handle, grasp = _HANDLE + self._along, grasp_from_above(self.nut)
        seats = [self.peg.turned(90 * way) for way in range(4)]
        seat = min(seats, key=lambda each: (each.turn * self.nut.turn.inv()).magnitude())
        turned = seat.turn * self.nut.turn.inv() * grasp
        (x, y), (u, v) = self._wobble
        return [
            *take_hold(self.nut.point(handle, 0), grasp, grasp=_THICKNESS, clear=self._heights[0]),
            action(self.nut.point(handle, 0, self._heights[1]), grasp, open_=False, touching=True),
            action(
                seat.point(handle + x, y, self._heights[2]), turned, open_=False, touching=False
            ),
            action(seat.point(handle + u, v, 2.5 * _THICKNESS), turned, open_=True, touching=True),
        ]
