"""The world model that users run: look, imagine an action, and compare."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np
import torch
from torch import nn

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError
from maniegs.data.observation import Observation, check_numbers, check_observation, check_poses
from maniegs.data.paths import check_path
from maniegs.geometry.poses import rigid_matrix, transform_points
from maniegs.perception.checks.diagnosis import diagnose
from maniegs.perception.config import SceneConfig
from maniegs.perception.perception import Perception
from maniegs.scene.hand import Hand
from maniegs.scene.scene import Scene
from maniegs.world_model.config import DynamicsConfig
from maniegs.world_model.contact import outline_of
from maniegs.world_model.contact_features import ContactFeatures, contacts
from maniegs.world_model.dynamics import Dynamics
from maniegs.world_model.grasp import Grasp
from maniegs.world_model.hinges import Hinge, held_hinge
from maniegs.world_model.state import Command, State
from maniegs.world_model.surprise import surprise_at

CELL = 0.008  # metres: its rules count Gaussians, so it always sees at this resolution
_SLIPPED = 0.03  # metres by which the fingers have left what they held


@dataclass(frozen=True)
class WorldModelConfig:
    seed: int
    scene: SceneConfig
    dynamics: DynamicsConfig
    finger_travel: float  # metres from the middle, as the demos' widest fingers show


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.grasp = Grasp()
        self.dynamics = Dynamics()


@dataclass(frozen=True, eq=False)
class WorldModel:
    """Made by `load_world_model`. It is small, and always runs on the CPU."""

    config: WorldModelConfig
    network: Network
    hinges: Sequence[Hinge] = ()

    @classmethod
    def untrained(cls, config: WorldModelConfig) -> "WorldModel":
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(config.seed)
            return cls(config, Network())

    @property
    def cameras(self) -> list[str]:
        """The cameras that an observation must hold."""
        return list(self.config.scene.cameras)

    def observe(self, observation: Observation) -> State:
        """The scene as Gaussians. The observation needs no instruction."""
        return self.with_grasp(self.state_of(self._checked(observation)))

    def step(self, state: State, action: Array, path: Array | None = None) -> State:
        """The same Gaussians, as the action would leave them: along `path`, or else straight."""
        _check_state(state)
        check_numbers("step", "the action", action, (9,))
        action = np.array(action, dtype=np.float64)
        check_poses("step", "the action's pose", action[:7])
        path = None if path is None else check_path("step", path, action)
        return reduce(self.after, state.commands(action, path), state)

    def surprise(self, expected: State, observation: Observation) -> float:
        """From 0 to 1. Above 0.5, the action did not do what was expected."""
        _check_state(expected)
        return surprise_at(expected, self._checked(observation)).size

    @property
    def perception(self) -> Perception:
        return Perception(self.config.scene)

    def state_of(self, scene: Scene) -> State:
        return State.of(scene, self.config.finger_travel)

    def with_grasp(self, state: State) -> State:
        return self._grasping(state) if state.hand.is_holding else state

    @cached_property
    def outline(self) -> tuple[Array, Array]:
        return outline_of(self.config.scene.gripper.hand, self.config.dynamics)

    @torch.no_grad()
    def after(self, state: State, command: Command) -> State:
        moved, hand, held = state, state.hand, state.held
        if state.hinge:
            motion, holds = state.hinge.swing(hand.tip, command.target[:3, 3], _SLIPPED)
            moved, held = state.moved([np.flatnonzero(held)], [motion]), held & holds
        elif met := contacts(state, command, self.outline):
            poses = self.network.dynamics(ContactFeatures.stack([body for _, body in met]))
            motions = [*map(rigid_matrix, poses.rotation.numpy(), poses.position.numpy())]
            moved = state.moved([members for members, _ in met], motions)
            lag = transform_points(motions[0], hand.tip) - command.target[:3, 3]
            held = held & (np.linalg.norm(lag) < _SLIPPED)
        arrived = replace(hand, pose=command.target)
        if command.opens:
            opened = Hand(command.target, True, state.finger_travel)
            return replace(moved, hand=opened, held=np.zeros_like(held)).let_go(state.held)
        if not hand.is_open:
            slipped = state.held & ~held
            arrived = replace(arrived, opening=0.0) if slipped.any() else arrived
            return replace(moved, hand=arrived, held=held).let_go(slipped)
        return self._grasping(replace(moved, hand=arrived.closed_on(moved.points)))

    def _grasping(self, state: State) -> State:
        hinged = held_hinge(self.hinges, state.hand, state.points, state.tints)
        hinge, held = hinged or (None, self.network.grasp.held(state))
        return replace(state, held=held, hinge=hinge)

    def _checked(self, observation: Observation) -> Scene:
        if isinstance(observation, Mapping):
            observation = {**observation, "instruction": "none"}
        check_observation(observation, self.cameras)
        own = observation | {
            "cameras": {name: observation["cameras"][name] for name in self.cameras}
        }
        for warning in diagnose(own, self.config.scene).findings:
            warnings.warn(warning, stacklevel=3)
        return Scene(observation, self.perception)


def _check_state(state: State) -> None:
    if not isinstance(state, State):
        raise InputError(f"expected what `observe` or `step` returned, not {type(state).__name__}")
