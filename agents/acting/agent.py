"""The agent that users run: observations in, actions out."""

import hashlib
import json
import warnings
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from agents.acting.confidence import confidence
from agents.acting.familiarity import outline, scene_doubts
from agents.acting.foresight import Foresight
from agents.acting.limits import reachable
from agents.checkpoint import read_policies
from agents.policy import Policy
from agents.templates.refinement import Refiner
from agents.wording.palette import Palette
from agents.wording.reader import Reader, Reading
from maniegs.base.arrays import Array
from maniegs.base.devices import choose_device
from maniegs.base.errors import InputError
from maniegs.data.observation import Observation, check_observation
from maniegs.evaluation.policies import PolicyUnderTest
from maniegs.evaluation.rollout import Decision
from maniegs.geometry.poses import matrix_to_pose, pose_to_matrix
from maniegs.perception.checks.diagnosis import diagnose
from maniegs.perception.frame import Frame
from maniegs.perception.parts import LabelledView
from maniegs.training.checkpoint import Checkpoint, read_trained


class _Percept(NamedTuple):
    policy: Policy
    views: list[LabelledView]
    frame: Frame
    outline: Array
    warnings: list[str]


def _perceive(policy: Policy, observation: Observation) -> _Percept:
    scene = policy.config.scene
    check_observation(observation, scene.cameras)
    own = observation | {"cameras": {name: observation["cameras"][name] for name in scene.cameras}}
    doubts, views = diagnose(own, scene).findings, policy.perception.views(observation)
    frame = policy.perception.fused(views, observation)
    return _Percept(policy, views, frame, outline(frame, scene.table_height), doubts)


class Agent:
    """Made by `load_agent`. It counts its steps, so call `reset` before each episode."""

    def __init__(self, policies: Sequence[Policy]) -> None:
        """`policies` are as `read_policies` gives them. Each request goes to the one it is of."""
        self._policies, newest = policies, policies[0]
        skills = [skill for policy in policies for skill in policy.skills]
        self._reader = Reader(skills, newest.text, newest.config.text)
        self.reset()

    @property
    def cameras(self) -> list[str]:
        """Those of all its tasks. An observation must hold those of the task that it asks for."""
        return list(dict.fromkeys(n for each in self._policies for n in each.config.scene.cameras))

    def reset(self) -> None:
        self._step = 0
        self._raised: set[str] = set()
        self._readings: dict[str, Reading] = {}
        self._turn_to(self._policies[0])

    def _turn_to(self, policy: Policy) -> None:
        self._policy, self._refiner = policy, Refiner(policy)
        self._foresight = policy.world and Foresight(policy.world, policy.perception)

    def act(self, observation: Observation) -> Array:
        """x, y, z, qx, qy, qz, qw in the observation's world frame, open, ignore collisions.

        What `decide` would warn of goes to Python's `warnings`, once an episode.
        """
        decision = self.decide(observation)
        for warning in decision.warnings:
            if warning not in self._raised:
                warnings.warn(warning, stacklevel=2)
                self._raised.add(warning)
        return decision.action

    def decide(self, observation: Observation) -> Decision:
        """Take a step as `act` does, and say how far its action can be trusted."""
        (policy, views, frame, shapes, doubts), reading = self._route(observation)
        if policy is not self._policy:
            self._turn_to(policy)
        if self._foresight:
            doubts = [*doubts, *self._foresight.look(observation, views, frame)]
        choice = self._policy.choose(frame, reading.sentence, self._step)
        action = choice.action
        self._step += 1
        if not all(part.isfinite().all() for part in (*vars(action.pose).values(), action.flags)):
            raise InputError("observation: gives no finite action; are its lengths in metres?")
        action = self._refiner.refined(choice, frame, views, reading.sentence)
        joints = observation.get("joint_positions")
        in_base = reachable(action, frame.gripper, joints, self._policy.config)
        pose = matrix_to_pose(pose_to_matrix(observation["base_pose"]) @ in_base)
        doubts, strangeness = [*doubts, *reading.warnings, *filter(None, [reading.refusal])], 0.0
        if repertoire := self._policy.repertoire:
            strangeness = repertoire.novelty(shapes, reading.skill)
            doubts += scene_doubts(observation, repertoire, strangeness)
        sure = confidence(replace(choice, action=action), strangeness, bool(reading.refusal))
        decision = Decision(np.concatenate([pose, action.flags.numpy()]), sure, doubts)
        if self._foresight:
            self._foresight.expect(decision.action)
        return decision

    def _route(self, observation: Observation) -> tuple[_Percept, Reading]:
        """The policy that the request is of, as it perceives the scene, and the request as read.

        Policies may differ in cameras and robot, so only its own percept can confirm one.
        A request is read in the first scene that it is said in: later the arm may hide things.
        """
        check_observation(observation, [])
        said = observation["instruction"]
        if said in self._readings:
            return _perceive(self._policy, observation), self._readings[said]
        faults: dict[Policy, InputError] = {}
        read = []
        for policy in self._policies:
            try:
                percept = _perceive(policy, observation)
            except InputError as fault:
                faults[policy] = fault
                continue
            palette = Palette.of(percept.frame, percept.views[0].rgb)
            reading = self._reader.read(said, palette, percept.outline)
            read.append((percept, reading, palette))
            if self._owner(reading) is policy:
                break
        else:
            if not read:
                raise faults[self._policies[0]]
            percept, reading, palette = read[0]
            if (owner := self._owner(reading)) in faults:
                raise faults[owner]
            if owner:
                reading = Reading(said, f'"{said}" is not clearly any one of the taught tasks.')
        # A camera's first frames may be empty.
        self._readings = {said: reading} if len(palette.seen) else {}
        return percept, reading

    def _owner(self, reading: Reading) -> Policy | None:
        return next((p for p in self._policies if any(s is reading.skill for s in p.skills)), None)


def load_agent(run: Path | str, device: str | None = None) -> Agent:
    """The agent of a checkpoint file, or of a training folder whose run has finished."""
    return Agent(read_policies(read_trained(Path(run)), choose_device(device)))


def load_for_evaluation(run: Path, device: str | None) -> PolicyUnderTest:
    checkpoint = read_trained(run)
    sha256 = checkpoint.sha256()
    policies = read_policies(checkpoint, choose_device(device))
    return PolicyUnderTest(
        lambda: nullcontext(Agent(policies)),
        str(checkpoint.path),
        Agent(policies).cameras,
        checkpoint.description["trained_on"],
        checkpoint_sha256=sha256,
        method=_method(checkpoint),
    )


def _method(checkpoint: Checkpoint) -> str:
    """A digest of how it was trained, but for the seed."""
    stored = checkpoint.description
    recipe = stored["config"] | {"seed": None}, stored.get("data"), "init" in stored
    text = json.dumps([*recipe, checkpoint.step], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]
