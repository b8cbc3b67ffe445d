"""Push a block onto the named one of the four squares around it."""

import numpy as np

from envs.tabletop.simulation import Simulation
from envs.tabletop.task import (
    COASTING,
    SLIDING,
    Task,
    action,
    cube,
    grasp_from_above,
    mark,
    place_anywhere,
    rgba,
)
from maniegs.base.arrays import Array
from maniegs.data.colours import COLOURS

_TARGETS = {
    "green": COLOURS["green"],
    "blue": COLOURS["blue"],
    "pink": (1, 0.45, 0.75),
    "yellow": COLOURS["yellow"],
}
_SIDE = 0.06
_DISTANCE = 0.16  # from the block to each square
_CONTACT = _SIDE / 2 + 0.01  # from the block's middle to that of the fingers that push it
_HEIGHT = 0.02


class SlideBlockToColorTarget(Task):
    variations = len(_TARGETS)

    def __init__(self, variation: int, rng: np.random.Generator) -> None:
        self.colour = list(_TARGETS)[variation]
        self.block = place_anywhere(rng, radius=0.22)
        # From the block, +x leads to a square.
        bearings = rng.permutation([0, 90, 180, 270])
        self.ways = dict(zip(_TARGETS, map(self.block.turned, bearings), strict=True))
        self.instructions = [
            f"slide the block to {self.colour} target",
            f"shove the block onto the {self.colour} square",
            f"nudge the cube along the table to the {self.colour} mark",
        ]

    def objects(self) -> str:
        return cube("block", self.block, _SIDE, rgba("red"), SLIDING) + "".join(
            mark(colour, way.moved(_DISTANCE, 0), _TARGETS[colour])
            for colour, way in self.ways.items()
        )

    def succeeded(self, simulation: Simulation) -> bool:
        return simulation.senses(self.colour, "block")

    def expert(self) -> list[Array]:
        way = self.ways[self.colour]
        rotation = grasp_from_above(way)
        behind, end = -_CONTACT - 0.03, _DISTANCE - COASTING - _CONTACT
        return [
            action(way.point(behind, 0, 0.14), rotation, open_=False, touching=False),
            action(way.point(behind, 0, _HEIGHT), rotation, open_=False, touching=True),
            action(way.point(end, 0, _HEIGHT), rotation, open_=False, touching=True),
        ]
