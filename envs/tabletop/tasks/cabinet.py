"""The cabinet of the two drawer tasks. Each drawer's joint and sensor are named for its level."""

import numpy as np
from scipy.spatial.transform import Rotation

from envs.tabletop.simulation import TABLE_HEIGHT
from envs.tabletop.task import Placement, action, yaw
from maniegs.base.arrays import Array

LEVELS = {"bottom": 0.14, "middle": 0.24, "top": 0.34}  # the heights of the drawers' middles
TOP = 0.41
PULL = 0.19  # how far from the shut handle the expert's pull ends

_HANDLE = 0.17  # from the cabinet's middle, along its +y
_FACING_CABINET = Rotation.from_euler("x", 90, degrees=True)


class Cabinet:
    def __init__(self, rng: np.random.Generator) -> None:
        place = np.array([*rng.uniform((0.1, -0.28), (0.35, -0.14)), TABLE_HEIGHT])
        self.placement = Placement(place, yaw(rng.uniform(-22.5, 22.5)))

    def mjcf(self) -> str:
        wood, inside, steel = "0.55 0.42 0.3 1", "0.85 0.78 0.68 1", "0.75 0.75 0.78 1"
        drawers = "".join(
            f"""
            <body pos="0 0 {height}">
              <joint name="{level}" type="slide" axis="0 1 0" range="0 0.24" damping="4" frictionloss="1"/>
              <site name="{level}" type="box" size="0.13 0.12 0.04"/>
              <geom type="box" pos="0 0.125 0" size="0.135 0.005 0.046" rgba="{inside}"/>
              <geom type="box" pos="0 0 -0.04" size="0.135 0.12 0.003" rgba="{inside}"/>
              <geom type="box" pos="0.132 0 0" size="0.003 0.12 0.04" rgba="{inside}"/>
              <geom type="box" pos="-0.132 0 0" size="0.003 0.12 0.04" rgba="{inside}"/>
              <geom type="box" pos="0 {_HANDLE} 0" size="0.055 0.008 0.008" rgba="{steel}"/>
              <geom type="box" pos="0.05 0.147 0" size="0.005 0.017 0.005" rgba="{steel}"/>
              <geom type="box" pos="-0.05 0.147 0" size="0.005 0.017 0.005" rgba="{steel}"/>
            </body>"""
            for level, height in LEVELS.items()
        )
        return f"""
            <body {self.placement.mjcf}>
              <geom type="box" pos="0 0 0.045" size="0.15 0.13 0.045" rgba="{wood}"/>
              <geom type="box" pos="0 0 0.4" size="0.15 0.13 0.01" rgba="{wood}"/>
              <geom type="box" pos="0 -0.127 0.24" size="0.15 0.003 0.15" rgba="{wood}"/>
              <geom type="box" pos="0.145 0 0.24" size="0.005 0.13 0.15" rgba="{wood}"/>
              <geom type="box" pos="-0.145 0 0.24" size="0.005 0.13 0.15" rgba="{wood}"/>
              {drawers}
            </body>"""

    def before_handle(self, level: str, gap: float, *, open_: bool, touching: bool) -> Array:
        """The action that faces a drawer, `gap` in front of where its handle is when shut."""
        position = self.placement.point(0, _HANDLE + gap, LEVELS[level])
        rotation = self.placement.turn * _FACING_CABINET
        return action(position, rotation, open_=open_, touching=touching)

    def pull_out(self, level: str, *, let_go: bool) -> list[Array]:
        return [
            self.before_handle(level, 0.08, open_=True, touching=False),
            self.before_handle(level, -0.015, open_=False, touching=True),
            self.before_handle(level, PULL, open_=let_go, touching=True),
        ]
