"""Stack two to four blocks of the named colour on a platform, and let go."""

import numpy as np

from envs.tabletop.simulation import Simulation
from envs.tabletop.task import (
    POINTING_DOWN,
    Placement,
    Task,
    above,
    action,
    cube,
    grasp_from_above,
    other_colours,
    pick_up,
    place_anywhere,
    put_down,
    rgba,
)
from maniegs.base.arrays import Array
from maniegs.data.colours import COLOURS

_COUNTS = (2, 3, 4)
_OF_A_COLOUR = 4
_SIDE, _PLATFORM = 0.045, 0.01
_RING = 0.15, 0.26  # the blocks' distance from the platform: the hand must pass the stack
_APART = 0.11
_SENSOR = 0.022  # its radius, too small for two blocks side by side
_CLEAR = 0.25  # a block that is carried so high passes over a stack of three


class StackBlocks(Task):
    variations = len(COLOURS) * len(_COUNTS)
    lifts = True

    def __init__(self, variation: int, rng: np.random.Generator) -> None:
        colour = list(COLOURS)[variation // len(_COUNTS)]
        self.count = _COUNTS[variation % len(_COUNTS)]
        self.colours = [colour, *other_colours(rng, 1, [colour])]
        self.platform = place_anywhere(rng, radius=0.29)
        blocks = _around(self.platform, rng)
        self.blocks = [blocks[:_OF_A_COLOUR], blocks[_OF_A_COLOUR:]]  # by colour
        self.instructions = [
            f"stack {self.count} {colour} blocks",
            f"pile up {self.count} {colour} blocks on the platform",
            f"make a column of {self.count} {colour} cubes",
        ]

    def objects(self) -> str:
        blocks = "".join(
            cube(f"{colour}{index}", block, _SIDE, rgba(colour))
            for colour, of_colour in zip(self.colours, self.blocks, strict=True)
            for index, block in enumerate(of_colour)
        )
        return f"""{blocks}
            <body {self.platform.mjcf}>
              <geom type="box" size="0.04 0.04 {_PLATFORM}" rgba="{rgba("green")}"/>
              <site name="platform" type="cylinder" size="{_SENSOR} 0.4"/>
            </body>"""

    def succeeded(self, simulation: Simulation) -> bool:
        named = (f"{self.colours[0]}{index}" for index in range(_OF_A_COLOUR))
        stacked = sum(simulation.senses("platform", block) for block in named)
        return stacked >= self.count and not simulation.holds_something()

    def expert(self) -> list[Array]:
        platform, grasp, actions = self.platform.position, POINTING_DOWN, []
        nearest = sorted(self.blocks[0], key=lambda b: float(np.linalg.norm(b.position - platform)))
        for stacked, block in enumerate(nearest[: self.count]):
            grasp = grasp_from_above(block, ways=4, gripper=grasp)
            release = _PLATFORM + (stacked + 0.5) * _SIDE + 0.006
            actions += [
                *pick_up(block.position, grasp, grasp=_SIDE / 2, clear=_CLEAR),
                *put_down(platform, grasp, release=release, clear=_CLEAR),
                action(above(platform, _CLEAR), grasp, open_=True, touching=True),
            ]
        return actions[:-1]  # the task is done as the fingers open


def _around(platform: Placement, rng: np.random.Generator) -> list[Placement]:
    blocks: list[Placement] = []
    while len(blocks) < 2 * _OF_A_COLOUR:
        block = platform.turned(rng.uniform(0, 360)).moved(rng.uniform(*_RING), 0)
        if all(np.linalg.norm(block.position - other.position) >= _APART for other in blocks):
            blocks.append(block.turned(rng.uniform(0, 90)))
    # Shuffled, as the later ones fill the gaps, and a place must not give a colour away.
    return [blocks[index] for index in rng.permutation(len(blocks))]
