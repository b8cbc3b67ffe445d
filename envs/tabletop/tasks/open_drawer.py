"""Pull out the named one of a cabinet's three drawers."""

import numpy as np

from envs.tabletop.simulation import Simulation
from envs.tabletop.task import Task
from envs.tabletop.tasks.cabinet import LEVELS, Cabinet
from maniegs.base.arrays import Array

_OPENED = 0.15


class OpenDrawer(Task):
    variations = len(LEVELS)

    def __init__(self, variation: int, rng: np.random.Generator) -> None:
        self.level = list(LEVELS)[variation]
        self.cabinet = Cabinet(rng)
        self.instructions = [
            f"open the {self.level} drawer",
            f"pull out the {self.level} drawer",
            f"take the {self.level} handle and draw it towards you",
        ]

    def objects(self) -> str:
        return self.cabinet.mjcf()

    def succeeded(self, simulation: Simulation) -> bool:
        return simulation.joint(self.level) > _OPENED

    def expert(self) -> list[Array]:
        return self.cabinet.pull_out(self.level, let_go=False)
