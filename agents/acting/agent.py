"""The agent that users run: observations in, actions out."""

import hashlib
import json
import warnings
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np

from agents.acting.confidence import confidence
from agents.acting.familiarity import outline, scene_doubts
from agents.acting.foresight import Foresight
from agents.acting.limits import reachable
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
from maniegs.training.checkpoint import Checkpoint, read_checkpoint
from maniegs.world_model.model import WorldModel
from maniegs.world_model.storage import FOLDER, find_world


class Agent:
    """Made by `load_agent`. It counts its steps, so call `reset` before each episode."""

    def __init__(self, policy: Policy, world: WorldModel | None = None) -> None:
        self._policy, self._world = policy, world
        skills = policy.repertoire.skills if policy.repertoire else []
        self._reader = Reader(skills, policy.text, policy.config.text)
        self.reset()

    @property
    def cameras(self) -> list[str]:
        """The cameras that an observation must hold."""
        return list(self._policy.config.scene.cameras)

    def reset(self) -> None:
        self._step = 0
        self._refiner = Refiner(self._policy)
        self._raised: set[str] = set()
        self._readings: dict[str, Reading] = {}
        perception, memory = self._policy.perception, self._policy.config.policy.memory
        self._foresight = self._world and Foresight(self._world, perception, memory)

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
        check_observation(observation, self.cameras)
        own = observation | {
            "cameras": {name: observation["cameras"][name] for name in self.cameras}
        }
        doubts = diagnose(own, self._policy.config.scene).findings
        views = self._policy.perception.views(observation)
        frame = self._policy.perception.fused(views, observation)
        shapes = outline(frame, self._policy.config.scene.table_height)
        reading = self._read(observation["instruction"], frame, views[0].rgb, shapes)
        if self._foresight:
            frame, surprises = self._foresight.look(observation, views, frame)
            doubts = [*doubts, *surprises]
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

    def _read(self, said: str, frame: Frame, image: Array, shapes: Array) -> Reading:
        """In the first scene that it is said in: later the arm may hide what it names."""
        if said in self._readings:
            return self._readings[said]
        palette = Palette.of(frame, image)
        reading = self._reader.read(said, palette, shapes)
        if len(palette.seen):  # a camera's first frames may be empty
            self._readings = {said: reading}
        return reading


def load_agent(run: Path | str, device: str | None = None) -> Agent:
    """The agent of a checkpoint file, or of the newest checkpoint in a training folder."""
    policy = Policy.from_checkpoint(read_checkpoint(Path(run)), choose_device(device))
    return Agent(policy, _world_for(policy, Path(run)))


def _world_for(policy: Policy, run: Path) -> WorldModel | None:
    world, cameras = find_world(run), policy.config.scene.cameras
    if world and not set(world.cameras) <= set(cameras):
        raise InputError(
            f"{run}: its world model needs the cameras {world.cameras}, but its policy has "
            f"{cameras}; run `train --only-world` again, with the policy's --config"
        )
    if policy.config.policy.memory and not world:
        raise InputError(f"{run}: policy.memory needs the world model, in the folder {FOLDER}")
    return world


def load_for_evaluation(
    run: Path, device: str | None, kind: type[Policy] = Policy
) -> PolicyUnderTest:
    checkpoint = read_checkpoint(run)
    sha256 = checkpoint.sha256()
    policy = kind.from_checkpoint(checkpoint, choose_device(device))
    world = _world_for(policy, run)
    return PolicyUnderTest(
        lambda: nullcontext(Agent(policy, world)),
        str(checkpoint.path),
        policy.config.scene.cameras,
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
