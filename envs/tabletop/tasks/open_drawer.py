"""Pull out the named one of a cabinet's three drawers."""

import numpy as np
from scipy.spatial.transform import Rotation

from envs.tabletop.simulation import TABLE_HEIGHT, Simulation
from envs.tabletop.task import Task, action, numbers
from maniegs.geometry.poses import Array

_HEIGHTS = {"bottom": 0.14, "middle": 0.24, "top": 0.34}
_HANDLE = 0.17  # from the cabinet's middle, along its +y
_OPENED = 0.15
_FACING_CABINET = Rotation.from_euler("x", 90, degrees=True)


class OpenDrawer(Task):
    variations = len(_HEIGHTS)

    def __init__(self, variation: int, rng: np.random.Generator) -> None:
        self.level = list(_HEIGHTS)[variation]
        self.place = np.array([*rng.uniform((0.1, -0.28), (0.35, -0.14)), TABLE_HEIGHT])
        self.turn = Rotation.from_euler("z", rng.uniform(-22.5, 22.5), degrees=True)
        self.instructions = [
            f"open the {self.level} drawer",
            f"pull out the {self.level} drawer",
            f"take the {self.level} handle and draw it towards you",
        ]

    def objects(self) -> str:
        wood, inside, steel = "0.55 0.42 0.3 1", "0.85 0.78 0.68 1", "0.75 0.75 0.78 1"
        drawers = "".join(
            f"""
            <body pos="0 0 {height}">
              <joint name="{level}" type="slide" axis="0 1 0" range="0 0.24" damping="4" frictionloss="1"/>
              <geom type="box" pos="0 0.125 0" size="0.135 0.005 0.046" rgba="{inside}"/>
              <geom type="box" pos="0 0 -0.04" size="0.135 0.12 0.003" rgba="{inside}"/>
              <geom type="box" pos="0.132 0 0" size="0.003 0.12 0.04" rgba="{inside}"/>
              <geom type="box" pos="-0.132 0 0" size="0.003 0.12 0.04" rgba="{inside}"/>
              <geom type="box" pos="0 {_HANDLE} 0" size="0.055 0.008 0.008" rgba="{steel}"/>
              <geom type="box" pos="0.05 0.147 0" size="0.005 0.017 0.005" rgba="{steel}"/>
              <geom type="box" pos="-0.05 0.147 0" size="0.005 0.017 0.005" rgba="{steel}"/>
            </body>"""
            for level, height in _HEIGHTS.items()
        )
        return f"""
            <body pos="{numbers(self.place)}" quat="{numbers(self.turn.as_quat(scalar_first=True))}">
              <geom type="box" pos="0 0 0.045" size="0.15 0.13 0.045" rgba="{wood}"/>
              <geom type="box" pos="0 0 0.4" size="0.15 0.13 0.01" rgba="{wood}"/>
              <geom type="box" pos="0 -0.127 0.24" size="0.15 0.003 0.15" rgba="{wood}"/>
              <geom type="box" pos="0.145 0 0.24" size="0.005 0.13 0.15" rgba="{wood}"/>
              <geom type="box" pos="-0.145 0 0.24" size="0.005 0.13 0.15" rgba="{wood}"/>
              {drawers}
            </body>"""

    def succeeded(self, simulation: Simulation) -> bool:
        return simulation.joint(self.level) > _OPENED

    def expert(self) -> list[Array]:
        def before_handle(gap: float) -> Array:
            return self.place + self.turn.apply([0, _HANDLE + gap, _HEIGHTS[self.level]])

        rotation = self.turn * _FACING_CABINET
        return [
            action(before_handle(0.08), rotation, open_=True, touching=False),
            action(before_handle(-0.015), rotation, open_=False, touching=True),
            action(before_handle(0.19), rotation, open_=False, touching=True),
        ]
