"""Choosing by a task model. The network says which of several things that fit is meant."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from agents.decision.planning import path_along
from agents.language.matching import colour_values
from agents.pilots.pilot import Choice
from agents.policy import Policy
from agents.task_model.course import Prior
from agents.task_model.follower import Follower
from agents.task_model.model import Step, TaskModel
from maniegs.base.arrays import Array
from maniegs.geometry.poses import rigid_matrix
from maniegs.robots.reach import FIRM, Slack
from maniegs.scene.scene import Scene

_SAME_GOAL = 0.04  # metres
_LEAST_MASS = 0.1  # which bounds the network's say


class DemoPilot:
    def __init__(self, policy: Policy, sentence: str, models: Sequence[TaskModel]) -> None:
        """Tasks may share a sentence, and the first scene picks one of their `models`."""
        self._policy, self._sentence, self._step = policy, sentence, 0
        named = colour_values(sentence)
        if any(m.has_shown(named) for m in models):  # each colour may have a model of its own
            models = [m for m in models if m.has_shown(named) or m.has_several_colours]
        self._followers = {m: Follower(m, named, policy.config) for m in models if m.knows(named)}

    def choose(self, scene: Scene, surprised: bool) -> Choice:
        if not self._followers:
            return Choice(
                "hold", 0.0, [f'No demo shows what the colours in "{self._sentence}" ask for.']
            )
        prior, config = self._prior(scene), self._policy.config
        model, guidance = max(
            (
                (model, follower.guide(scene, prior if model.has_rivals else None))
                for model, follower in self._followers.items()
            ),
            key=lambda pair: pair[1].confidence,
        )
        warnings, way = [*filter(None, [guidance.failure])], guidance.way
        if way is None:
            return Choice(guidance.status, guidance.confidence, warnings)
        self._followers, self._step = {model: self._followers[model]}, self._step + 1
        target, motion, path = (
            self._feasible(guidance.target, way.step, scene),
            way.step.motion,
            None,
        )
        if not way.is_barred:
            path = path_along(scene, target, motion, way.others, config, anew=way.sets_out)
        flags = motion.opens, way.step.touches and not way.is_barred
        return Choice("move", guidance.confidence, warnings, target, flags, path, way.is_shown)

    def _prior(self, scene: Scene) -> Prior:
        @cache
        def modes() -> Array:
            found = self._policy.predict(scene.frame, self._sentence, self._step)[0].modes()
            return np.array([[*mode.pose[:3, 3], mode.mass] for mode in found]).reshape(-1, 4)

        def cost(position: Array) -> float:
            gaps = np.linalg.norm(modes()[:, :3] - position, axis=1) / _SAME_GOAL
            return float(-np.log(_LEAST_MASS + modes()[:, 3] @ np.exp(-(gaps**2))))

        return cost

    def _feasible(self, target: Array, step: Step, scene: Scene) -> Array:
        """An arm with few joints keeps the position, and its turn strays where the demos' did."""
        config, joints = self._policy.config, scene.observation.get("joint_positions")
        arm, (low, high) = config.scene.robot_arm, config.scene.workspace
        if config.policy.keep_in_reach and joints is not None and len(joints):
            slack = Slack(*step.slack) if arm.is_short else FIRM
            target = arm.within_reach(joints, scene.hand.pose, target, slack)
        return rigid_matrix(target[:3, :3], target[:3, 3].clip(low, high))
