"""Noticing that an action has failed: expect, act, look and compare."""

from dataclasses import replace
from functools import partial, reduce

import numpy as np

from agents.config import AgentConfig
from maniegs.base.arrays import Array
from maniegs.data.observation import ACTION_OPEN
from maniegs.perception.perception import Perception
from maniegs.scene.scene import Scene
from maniegs.world_model.contact import outline_of
from maniegs.world_model.kinematics import kinematic_outcome
from maniegs.world_model.model import CELL, WorldModel
from maniegs.world_model.state import State
from maniegs.world_model.surprise import SURPRISING, surprise_at

_SAME_MOVE, _TRIES = 0.015, 2  # metres; and how often one may be made
_FEW_POINTS = 15


class Monitor:
    """For one episode. Without a world model, it expects what geometry alone can tell."""

    def __init__(self, config: AgentConfig, world: WorldModel | None) -> None:
        self._world, self._outline = world, outline_of(config.scene.gripper.hand, config.dynamics)
        self._perception = Perception(replace(config.scene, cell=CELL))
        self._expected: State | None = None
        self._moves: list[list[float]] = []

    def failures(self, scene: Scene) -> list[str]:
        """Of the last action, as sentences."""
        expected, self._expected = self._expected, None
        if expected is None:
            return []
        if (surprise := surprise_at(expected, self._own(scene))).size > SURPRISING:
            return [f"The last action did not do what was expected: {surprise.cause}."]
        if np.sum(np.abs(np.array(self._moves) - self._moves[-1]).max(1) < _SAME_MOVE) > _TRIES:
            return ["The robot makes the same move again and again, and gets no further."]
        return []

    def expect(self, scene: Scene, action: Array, path: Array | None = None) -> None:
        self._moves.append(
            [*scene.observation["gripper_pose"][:3], *action[:3], action[ACTION_OPEN]]
        )
        if world := self._world:
            state = world.with_grasp(world.state_of(self._own(scene)))
            self._expected = reduce(world.after, state.commands(action, path), state)
        else:
            state = State.of(self._own(scene))
            after = partial(kinematic_outcome, outline=self._outline)
            self._expected = reduce(after, state.commands(action, path), state)

    def _own(self, scene: Scene) -> Scene:
        same = scene.perception.config.cell == CELL
        return scene if same else Scene(scene.observation, self._perception)


def has_changed(before: Scene, now: Scene) -> bool:
    """Whether something stands where there was nothing, or is gone from where it stood."""
    old, new = before.surfaces, now.surfaces
    changes = (old.evidence(new.sparse) < 0).sum() + (new.evidence(old.sparse) < 0).sum()
    return bool(changes > _FEW_POINTS)
