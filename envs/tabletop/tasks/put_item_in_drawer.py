"""Open the named drawer, and put the block from the cabinet's top into it."""

import numpy as np

from envs.tabletop.simulation import Simulation
from envs.tabletop.task import POINTING_DOWN, Task, cube, pick_up, put_down, yaw
from envs.tabletop.tasks.cabinet import LEVELS, PULL, TOP, Cabinet
from maniegs.base.arrays import Array

_SIDE = 0.045
_CLEAR = 0.1  # above the cabinet
_OPENING = 0.255  # along the cabinet's +y: between the shut handles and the open drawer's front
_ALONG_DRAWER = yaw(90) * POINTING_DOWN  # only so does the hand pass the handles above


class PutItemInDrawer(Task):
    variations = len(LEVELS)
    lifts = True

    def __init__(self, variation: int, rng: np.random.Generator) -> None:
        self.level = list(LEVELS)[variation]
        self.cabinet = Cabinet(rng)
        x, y = rng.uniform((-0.08, -0.02), (0.08, 0.08))
        self.item = self.cabinet.placement.moved(x, y, TOP).turned(rng.uniform(-15, 15))
        self.instructions = [
            f"put the item in the {self.level} drawer",
            f"stow the block in the {self.level} drawer",
            f"pull out the {self.level} drawer and drop the item inside",
        ]

    def objects(self) -> str:
        return self.cabinet.mjcf() + cube("item", self.item, _SIDE, "0.2 0.45 0.8 1")

    def succeeded(self, simulation: Simulation) -> bool:
        return simulation.senses(self.level, "item")

    def expert(self) -> list[Array]:
        cabinet, level = self.cabinet, self.level
        return [
            *cabinet.pull_out(level, let_go=True),
            cabinet.before_handle(level, PULL + 0.07, open_=True, touching=True),
            *pick_up(
                self.item.position, self.item.turn * _ALONG_DRAWER, grasp=_SIDE / 2, clear=_CLEAR
            ),
            *put_down(
                cabinet.placement.point(0, _OPENING),
                cabinet.placement.turn * _ALONG_DRAWER,
                release=LEVELS[level] + 0.01,
                clear=TOP + _CLEAR,
            ),
        ]
