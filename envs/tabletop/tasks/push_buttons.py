"""Push one to three buttons, in the order in which their colours are named."""

from itertools import islice, permutations

import numpy as np

from envs.tabletop.simulation import Simulation
from envs.tabletop.task import (
    POINTING_DOWN,
    Task,
    above,
    action,
    numbers,
    other_colours,
    rgba,
    scatter,
)
from maniegs.base.arrays import Array
from maniegs.data.colours import COLOURS

_CAP_COLOURS = ("red", "lime")  # before and after a push
_BASE_COLOURS = [name for name in COLOURS if name not in _CAP_COLOURS]
_CAP_TOP = 0.035
_PUSHED = 0.001


class PushButtons(Task):
    variations = 50

    def __init__(self, variation: int, rng: np.random.Generator) -> None:
        triple = next(islice(permutations(_BASE_COLOURS, 3), variation // 3, None))
        named = triple[: 1 + variation % 3]
        self.colours = [*named, *other_colours(rng, 3 - len(named), [*named, *_CAP_COLOURS])]
        self.places = scatter(rng, 3, apart=0.13)
        self.yaws = rng.uniform(-np.pi, np.pi, 3)
        self.required, self.pushed = len(named), 0
        self.instructions = [
            ", then ".join(f"{verb} the {colour} button" for colour in named)
            for verb in ("push", "press", "tap")
        ]

    def objects(self) -> str:
        return "".join(
            f"""
            <body pos="{numbers(place)}" euler="0 0 {yaw}">
              <geom type="box" pos="0 0 0.008" size="0.04 0.04 0.008" rgba="{rgba(colour)}"/>
              <body gravcomp="1">
                <joint name="button{index}" type="slide" axis="0 0 -1" range="0 0.012" stiffness="200" damping="5"/>
                <geom name="cap{index}" type="cylinder" fromto="0 0 0.029 0 0 {_CAP_TOP}" size="0.02" mass="0.05" rgba="{rgba("red")}"/>
                <geom type="cylinder" fromto="0 0 0.016 0 0 0.029" size="0.015" mass="0" contype="0" conaffinity="0"/>
              </body>
            </body>"""
            for index, (place, yaw, colour) in enumerate(
                zip(self.places, self.yaws, self.colours, strict=True)
            )
        )

    def watch(self, simulation: Simulation) -> None:
        """A push out of turn does not count, and as in RLBench it is no failure."""
        if self.pushed < self.required and simulation.joint(f"button{self.pushed}") > _PUSHED:
            simulation.model.geom(f"cap{self.pushed}").rgba[:3] = COLOURS["lime"]
            self.pushed += 1

    def succeeded(self, simulation: Simulation) -> bool:
        return self.pushed == self.required

    def expert(self) -> list[Array]:
        return [
            action(above(place, height), POINTING_DOWN, open_=False, touching=touching)
            for place in self.places[: self.required]
            for height, touching in ((0.11, False), (_CAP_TOP - 0.003, True))
        ]
