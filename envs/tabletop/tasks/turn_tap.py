"""Turn the left or the right handle of a tap by a quarter turn. Only the spout tells which is which."""

import numpy as np

from envs.tabletop.simulation import Simulation
from envs.tabletop.task import Task, action, place_anywhere, take_hold, yaw
from maniegs.base.arrays import Array

_SIDES = {"left": -0.11, "right": 0.11}  # along y, for someone at whom the spout (+x) points
_HANDLE = 0.08  # the height of its middle
_TURNED = 1.57


class TurnTap(Task):
    variations = len(_SIDES)

    def __init__(self, variation: int, rng: np.random.Generator) -> None:
        self.side = list(_SIDES)[variation]
        self.tap = place_anywhere(rng, radius=0.19)
        self.instructions = [
            f"turn {self.side} tap",
            f"give the {self.side} handle a quarter turn",
            f"twist the handle on the {self.side} of the spout",
        ]

    def objects(self) -> str:
        steel, brass = 'rgba="0.65 0.68 0.72 1"', 'rgba="0.7 0.4 0.2 1"'
        handles = "".join(
            f"""
            <geom type="cylinder" fromto="0 {y} 0 0 {y} 0.06" size="0.018" {steel}/>
            <body pos="0 {y} {_HANDLE}">
              <joint name="{side}" axis="0 0 1" range="0 2.6" damping="0.1" frictionloss="0.1" armature="0.001"/>
              <geom type="box" size="0.045 0.012 0.015" mass="0.1" rgba="0.2 0.22 0.26 1"/>
            </body>"""
            for side, y in _SIDES.items()
        )
        return f"""
            <body {self.tap.mjcf}>
              <geom type="box" pos="0 0 0.01" size="0.03 0.14 0.01" {steel}/>
              <geom type="capsule" fromto="0 0 0.02 0 0 0.09" size="0.02" {brass}/>
              <geom type="capsule" fromto="0 0 0.09 0.14 0 0.09" size="0.02" {brass}/>
              <geom type="cylinder" fromto="0.14 0 0.09 0.14 0 0.05" size="0.018" {brass}/>
              {handles}
            </body>"""

    def succeeded(self, simulation: Simulation) -> bool:
        return simulation.joint(self.side) > _TURNED

    def expert(self) -> list[Array]:
        handle, grasp = self.tap.point(0, _SIDES[self.side], _HANDLE), self.tap.grasp
        return [
            # Lined up with the spout first, the gripper has the tap's left on one side of its own.
            action(self.tap.point(0, 0, 0.25), grasp, open_=True, touching=False),
            *take_hold(handle, grasp, grasp=0, clear=0.09),
            action(handle, yaw(120) * grasp, open_=False, touching=True),
        ]
