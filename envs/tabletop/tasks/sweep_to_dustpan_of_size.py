"""Sweep five pieces of dirt into the tall or the short dustpan, with a broom."""

import numpy as np

from envs.tabletop.simulation import Simulation
from envs.tabletop.task import (
    INTANGIBLE,
    POLISHED,
    SLIDING,
    Placement,
    Task,
    action,
    cube,
    place_anywhere,
    take_hold,
)
from maniegs.base.arrays import Array

_WALLS = {"tall": 0.1, "short": 0.035}
_BEARINGS = (-42, 42)  # of the pans, from the heap
_MOUTH, _DEPTH, _HALF_WIDTH = 0.14, 0.12, 0.1  # a pan begins so far from the heap
_HEAP = ((0, 0), (0.03, 0), (0, 0.03), (-0.03, 0), (0, -0.03))
_PIECE = 0.018
_GRIP = 0.11  # above the broom's foot
_SKIM = 0.004  # the sweeping broom's height above the table


class SweepToDustpanOfSize(Task):
    variations = len(_WALLS)
    lifts = True

    def __init__(self, variation: int, rng: np.random.Generator) -> None:
        self.size = list(_WALLS)[variation]
        heap = place_anywhere(rng, radius=0.26).moved(-0.02, 0)
        # From the heap, +x leads into a pan.
        self.ways = dict(zip(_WALLS, map(heap.turned, rng.permutation(_BEARINGS)), strict=True))
        self.dirt = [
            heap.moved(*place + rng.uniform(-0.002, 0.002, 2)).turned(rng.uniform(-45, 45))
            for place in np.array(_HEAP)
        ]
        self.broom = heap.moved(-0.19, rng.uniform(-0.05, 0.05)).turned(90 + rng.uniform(-20, 20))
        self.instructions = [
            f"sweep dirt to the {self.size} dustpan",
            f"brush the crumbs into the {self.size} pan",
            f"take the broom and clear the dirt into the {self.size} dustpan",
        ]

    def objects(self) -> str:
        pans = "".join(_pan(size, way) for size, way in self.ways.items())
        dirt = "".join(
            cube(f"dirt{index}", place, _PIECE, "0.2 0.14 0.1 1", SLIDING)
            for index, place in enumerate(self.dirt)
        )
        return f"""{pans}{dirt}
            <body name="broom" {self.broom.mjcf}>
              <freejoint/>
              <geom type="box" pos="0 0 0.02" size="0.07 0.018 0.02" mass="0.1" rgba="0.95 0.9 0.3 1" {POLISHED}/>
              <geom type="box" pos="0 0 0.085" size="0.016 0.012 0.045" mass="0.02" rgba="0.75 0.2 0.15 1"/>
            </body>"""

    def succeeded(self, simulation: Simulation) -> bool:
        return all(simulation.senses(self.size, f"dirt{index}") for index in range(len(_HEAP)))

    def expert(self) -> list[Array]:
        way, grasp = self.ways[self.size], self.broom.grasp
        across = way.turned(90).grasp
        return [
            *take_hold(self.broom.position, grasp, grasp=_GRIP, clear=0.2),
            action(way.point(-0.09, 0, _GRIP + 0.07), across, open_=False, touching=True),
            action(way.point(-0.09, 0, _GRIP + _SKIM), across, open_=False, touching=True),
            action(way.point(_MOUTH + 0.015, 0, _GRIP + _SKIM), across, open_=False, touching=True),
        ]


def _pan(size: str, way: Placement) -> str:
    """Its floor is flush with the table, like a lip that is pressed down."""
    x, y, z, paint = _DEPTH / 2, _HALF_WIDTH, _WALLS[size] / 2, 'rgba="0.25 0.5 0.65 1"'
    return f"""
        <body {way.moved(_MOUTH + x, 0).mjcf}>
          <site name="{size}" type="box" size="{x} {y} 0.035"/>
          <geom type="box" size="{x} {y} 0.001" {paint} {INTANGIBLE}/>
          <geom type="box" pos="{x} 0 {z}" size="0.005 {y} {z}" {paint}/>
          <geom type="box" pos="0 {y} {z}" size="{x} 0.005 {z}" {paint}/>
          <geom type="box" pos="0 {-y} {z}" size="{x} 0.005 {z}" {paint}/>
        </body>"""
