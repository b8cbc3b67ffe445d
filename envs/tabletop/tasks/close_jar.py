"""Put the lid on the jar of the named colour, and let go."""

import numpy as np

from envs.tabletop.simulation import Simulation
from envs.tabletop.task import (
    POINTING_DOWN,
    Task,
    above,
    action,
    numbers,
    other_colours,
    pick_up,
    rgba,
    scatter,
    yaw,
)
from maniegs.base.arrays import Array
from maniegs.data.colours import COLOURS

_JAR_HEIGHT, _LID_HEIGHT = 0.09, 0.024
_SEATED_WITHIN = 0.015  # of the jar's axis; the lid's radius is twice that


class CloseJar(Task):
    variations = len(COLOURS)
    lifts = True

    def __init__(self, variation: int, rng: np.random.Generator) -> None:
        colour = list(COLOURS)[variation]
        self.colours = [colour, *other_colours(rng, 1, [colour])]
        self.lid, *self.jars = scatter(rng, 3, apart=0.16)
        self.instructions = [
            f"close the {colour} jar",
            f"put the lid on the {colour} jar",
            f"cover the {colour} jar with the lid",
        ]

    def objects(self) -> str:
        jars = "".join(
            f"""
            <body name="{colour} jar" pos="{numbers(place)}">
              <geom type="cylinder" fromto="0 0 0 0 0 0.07" size="0.04" rgba="{rgba(colour)}"/>
              <geom type="cylinder" fromto="0 0 0.07 0 0 {_JAR_HEIGHT}" size="0.028" rgba="{rgba(colour)}"/>
            </body>"""
            for place, colour in zip(self.jars, self.colours, strict=True)
        )
        return f"""{jars}
            <body name="lid" pos="{numbers(above(self.lid, _LID_HEIGHT / 2))}">
              <freejoint/>
              <geom type="cylinder" size="0.03 {_LID_HEIGHT / 2}" mass="0.05" rgba="0.6 0.62 0.66 1"/>
            </body>"""

    def succeeded(self, simulation: Simulation) -> bool:
        lid, jar = simulation.data.body("lid"), simulation.data.body(f"{self.colours[0]} jar")
        offset = lid.xpos - above(jar.xpos, _JAR_HEIGHT + _LID_HEIGHT / 2)
        seated = np.linalg.norm(offset[:2]) < _SEATED_WITHIN and abs(offset[2]) < 0.003
        level = abs(lid.xmat[8]) > 0.99
        return bool(seated and level and not simulation.touches_gripper("lid"))

    def expert(self) -> list[Array]:
        grasp = _LID_HEIGHT / 2 + 0.002
        seat = above(self.jars[0], _JAR_HEIGHT + grasp + 0.002)
        twisted = yaw(-90) * POINTING_DOWN
        return [
            *pick_up(self.lid, POINTING_DOWN, grasp=grasp, clear=0.18),
            action(above(self.jars[0], 0.18), POINTING_DOWN, open_=False, touching=False),
            action(seat, POINTING_DOWN, open_=False, touching=True),
            action(seat, twisted, open_=True, touching=True),
        ]
