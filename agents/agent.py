"""The agent that users run: observations in, decisions out. There is no other way to an action."""

import sys
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from agents.decision.monitor import Monitor
from agents.novelty import scene_warnings
from agents.pilots.demos import DemoPilot
from agents.pilots.network import NetworkPilot
from agents.pilots.pilot import Choice, Pilot
from agents.policy import Policy
from agents.routing import Route, Router, checked
from agents.warm_up import warm_up
from maniegs.base.arrays import Array
from maniegs.data.observation import (
    ACTION_POSE,
    Observation,
    check_observation,
    holding_action,
)
from maniegs.data.paths import PATH_POSE, moved_path, still_path
from maniegs.evaluation.rollout import Decision, Status
from maniegs.geometry.poses import matrix_to_pose, pose_to_matrix
from maniegs.perception.checks.diagnosis import Diagnosis
from maniegs.scene.scene import Scene

_UNSURE = 0.1


@dataclass(frozen=True, eq=False)
class _Task:
    """A request that is being carried out."""

    route: Route
    pilot: Pilot
    monitor: Monitor
    scene: Scene  # of its last step
    told_open: bool = False  # by that step


class Agent:
    """Made by `load_agent`. It counts its steps, so call `reset` before each episode."""

    def __init__(self, policies: Sequence[Policy]) -> None:
        self._policies, self._router = policies, Router(policies)
        self.reset()

    @property
    def cameras(self) -> list[str]:
        """Those of all its tasks. An observation must hold those of the task that it asks for."""
        return list(dict.fromkeys(n for each in self._policies for n in each.config.scene.cameras))

    def reset(self) -> None:
        self._task: _Task | None = None
        self._raised: set[str] = set()

    def warm_up(self) -> None:
        """Load and compile now what would slow the first decisions."""
        self._router.reader.warm_up()
        for policy in self._policies:
            warm_up(policy)

    def act(self, observation: Observation) -> Array:
        """x, y, z, qx, qy, qz, qw in the observation's world frame, open, ignore collisions.

        What `decide` would warn of goes to Python's `warnings`, once an episode.
        """
        decision, caller = self.decide(observation), sys._getframe(1)
        for text in decision.warnings:
            if text not in self._raised:  # `warn` would show it once in the program's life
                warnings.warn_explicit(
                    text, UserWarning, caller.f_code.co_filename, caller.f_lineno
                )
                self._raised.add(text)
        return decision.action

    def decide(self, observation: Observation) -> Decision:
        """Take a step as `act` does, and say whether to move, how sure it is, and what is amiss."""
        task, scene, diagnosis = self._understand(observation)
        policy, reading = task.route.policy, task.route.reading
        failures = task.monitor.failures(scene)
        noted = [*diagnosis.warnings, *reading.warnings, *failures]
        if reasons := [*filter(None, [reading.refusal]), *diagnosis.faults]:
            return _still(observation, 0.0, [*reasons, *noted], "hold")
        choice = task.pilot.choose(scene, bool(failures))
        if choice.status != "done":
            noted += scene_warnings(scene, policy.repertoire, reading.skill)
        noted = list(dict.fromkeys([*choice.warnings, *noted]))
        if choice.status != "hold":
            self._task = replace(task, scene=scene, told_open=choice.flags[0])
        if choice.status != "move":
            return _still(observation, choice.confidence, noted, choice.status)
        if choice.confidence < _UNSURE and not (failures or choice.warnings):
            noted.append("The policy is unsure: its target is out of reach, or like no demo's.")
        return _move(choice, scene, task.monitor, noted)

    def _understand(self, observation: Observation) -> tuple[_Task, Scene, Diagnosis]:
        """A request is read once, in the scene where its task begins: later the arm hides things.

        A task is left only when another moves, so it goes on after a "stop", in any wording.
        """
        check_observation(observation, [])
        task = self._task
        if task and task.route.said == observation["instruction"]:
            scene = task.scene.followed_by(observation)
            return task, scene, checked(scene, task.told_open)
        route, scene, diagnosis = self._router.route(observation)
        if task and route.asks_for(task.route):
            return replace(task, route=route), task.scene.followed_by(observation), diagnosis
        monitor = Monitor(route.policy.config, route.policy.world)
        return _Task(route, _pilot_for(route), monitor, scene), scene, diagnosis


def _pilot_for(route: Route) -> Pilot:
    policy, sentence = route.policy, route.reading.sentence
    if models := policy.leading_models_for(sentence):
        return DemoPilot(policy, sentence, models)
    return NetworkPilot(policy, route.reading)


def _move(choice: Choice, scene: Scene, monitor: Monitor, noted: list[str]) -> Decision:
    """In the world's frame. The monitor is told what should come of it."""
    base = pose_to_matrix(scene.observation["base_pose"])
    path = None if choice.path is None else moved_path(base, choice.path)
    learned = path if choice.is_shown else None
    action = np.concatenate([matrix_to_pose(base @ choice.target), choice.flags])
    monitor.expect(scene, action.copy(), learned)
    if learned is not None:
        action[ACTION_POSE] = learned[-1, PATH_POSE]  # with a press, which it will not reach
    elif choice.is_shown:
        noted = [*noted, "No clear path to the target was found, so a planner must find one."]
    return Decision(action, choice.confidence, noted, "move", path, needs_planner=learned is None)


def _still(
    observation: Observation, confidence: float, noted: list[str], status: Status
) -> Decision:
    return Decision(holding_action(observation), confidence, noted, status, still_path(observation))
