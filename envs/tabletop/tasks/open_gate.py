"""Swing a gate open by its knob. Pulled in a straight line, the knob slips from the fingers."""

import numpy as np

from envs.tabletop.simulation import Simulation
from envs.tabletop.task import Task, action, place_anywhere, take_hold
from maniegs.base.arrays import Array

_RADIUS, _HEIGHT = 0.18, 0.125  # of the knob's middle, from the hinge and from the table
_SWING_DEG, _OPENED = 110, np.radians(95)


class OpenGate(Task):
    variations = 1

    def __init__(self, variation: int, rng: np.random.Generator) -> None:
        self.hinge = place_anywhere(rng, radius=0.23)
        self.instructions = ["open the gate", "swing the gate open", "pull the gate wide open"]

    def objects(self) -> str:
        wood, paint = 'rgba="0.4 0.28 0.18 1"', 'rgba="0.2 0.45 0.7 1"'
        return f"""
            <body {self.hinge.mjcf}>
              <geom type="box" pos="-0.035 0 0.05" size="0.02 0.02 0.05" {wood}/>
              <geom type="box" pos="0.235 0 0.04" size="0.02 0.02 0.04" {wood}/>
              <body name="gate">
                <joint name="gate" axis="0 0 1" range="0 2.3" damping="0.3" frictionloss="0.2" armature="0.002"/>
                <geom type="box" pos="0.1 0 0.055" size="0.1 0.008 0.045" mass="0.2" {paint}/>
                <geom type="box" pos="{_RADIUS} 0 {_HEIGHT}" size="0.012 0.012 0.025" mass="0.02" rgba="0.9 0.15 0.1 1"/>
              </body>
            </body>"""

    def succeeded(self, simulation: Simulation) -> bool:
        return simulation.joint("gate") > _OPENED

    def expert(self) -> list[Array]:
        turned = [self.hinge.turned(degrees) for degrees in np.linspace(0, _SWING_DEG, 12)]
        arc = [
            action(gate.point(_RADIUS, 0, _HEIGHT), gate.grasp, open_=False, touching=True)
            for gate in turned
        ]
        return [*take_hold(arc[0][:3], self.hinge.grasp, grasp=0, clear=0.1), np.array(arc)]
