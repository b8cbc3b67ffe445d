"""The agent that users run: observations in, decisions out. There is no other way to an action."""

import sys
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from agents.decision.monitor import Monitor, has_changed
from agents.decision.planning import plan_path
from agents.decision.posterior import Posterior, chance_done
from agents.decision.presence import is_absent
from agents.decision.search import candidates_in
from agents.network.heads.prediction import Mode
from agents.novelty import scene_warnings
from agents.policy import Policy
from agents.routing import Route, Router, checked
from agents.warm_up import warm_up
from maniegs.base.arrays import Array
from maniegs.base.errors import InputError
from maniegs.data.observation import ACTION_POSE, Observation, check_observation, holding_action
from maniegs.data.paths import PATH_POSE, moved_path, still_path
from maniegs.evaluation.rollout import Decision, Status
from maniegs.geometry.poses import matrix_to_pose, pose_to_matrix
from maniegs.perception.checks.diagnosis import Diagnosis
from maniegs.scene.scene import Scene

_UNSURE = 0.1


@dataclass(eq=False)
class _Task:
    """A request that is being carried out."""

    route: Route
    monitor: Monitor
    scene: Scene  # of its last step
    step: int = 0
    finishing: float = 0.0  # how surely its last motion was the one that ended the demos
    finished: Scene | None = None  # as it was when the task was found done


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
        finishing = 0.0 if failures else task.finishing
        if task.finished and has_changed(task.finished, scene):
            finishing = -1.0
        if (done := chance_done(policy.done_logit(scene.frame, reading.sentence), finishing)) > 0.5:
            # If the task is undone again, it begins anew.
            self._task = replace(task, scene=scene, step=0, finished=task.finished or scene)
            return _still(observation, done, noted, "done")

        modes = policy.predict(scene.frame, reading.sentence, task.step)[0].modes()
        if not (modes and np.isfinite(modes[0].pose).all()):
            raise InputError("observation: gives no finite action; are its lengths in metres?")
        templates = policy.templates_for(reading.sentence)
        candidates = candidates_in(scene, modes, templates, policy.weights)
        posterior = Posterior(candidates, policy.weights, after_failure=bool(failures))
        chosen, pose = posterior.choose(scene, policy.config)
        noted += scene_warnings(scene, policy.repertoire, reading.skill)
        if not task.step and is_absent(scene, reading.skill, templates, candidates, chosen):
            reason = f'Something that "{reading.sentence}" needs is not in view.'
            return _still(observation, 0.0, [reason, *noted], "hold")

        if (confidence := posterior.chance_near(pose[:3, 3])) < _UNSURE and not failures:
            noted.append("The policy is unsure: its target is out of reach, or like no demo's.")
        return self._move(task, scene, pose, chosen.mode, confidence, noted)

    def _move(
        self, task: _Task, scene: Scene, pose: Array, mode: Mode, sure: float, noted: list[str]
    ) -> Decision:
        """Find the path to `pose`, and note what should come of it."""
        policy, base = task.route.policy, pose_to_matrix(scene.observation["base_pose"])
        motions = policy.motions_for(task.route.reading.sentence)
        path, task.finishing = plan_path(scene, pose, mode, motions, policy.config)
        path = None if path is None else moved_path(base, path)
        learned = path if motions else None
        action = np.concatenate([matrix_to_pose(base @ pose), mode.flags])
        task.monitor.expect(scene, action, learned)
        if learned is not None:
            action[ACTION_POSE] = learned[-1, PATH_POSE]  # with a press, which it will not reach
        elif motions:
            noted = [*noted, "No clear path to the target was found, so a planner must find one."]
        self._task, task.scene, task.step = task, scene, task.step + 1
        task.finished = None
        return Decision(action, sure, noted, "move", path, needs_planner=learned is None)

    def _understand(self, observation: Observation) -> tuple[_Task, Scene, Diagnosis]:
        """A request is read once, in the scene where its task begins: later the arm hides things.

        A task is left only when another moves, so it goes on after a "stop", in any wording.
        """
        check_observation(observation, [])
        task = self._task
        if task and task.route.said == observation["instruction"]:
            diagnosis = checked(observation, task.route.policy)
            return task, task.scene.followed_by(observation), diagnosis
        route, scene, diagnosis = self._router.route(observation)
        if task and route.asks_for(task.route):
            return replace(task, route=route), task.scene.followed_by(observation), diagnosis
        monitor = Monitor(route.policy.config, route.policy.world)
        return _Task(route, monitor, scene), scene, diagnosis


def _still(
    observation: Observation, confidence: float, noted: list[str], status: Status
) -> Decision:
    return Decision(holding_action(observation), confidence, noted, status, still_path(observation))
