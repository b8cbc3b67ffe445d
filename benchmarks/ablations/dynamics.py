"""The error of the dynamics on unseen episodes, as they were recorded and turned."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import roma
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from agents.learning.episodes import spread_episodes
from agents.learning.transitions import Transition, keyframe_transitions
from agents.network.network import Inputs
from agents.policy import Policy
from maniegs.data.episode import Episode
from maniegs.geometry.rigid import Pose
from maniegs.world_model.action import GripperMotion
from maniegs.world_model.metrics import chamfer_distance

_SAMPLES = 100
_GAUSSIANS = 512


def validator(
    policies: Sequence[Policy], episodes: Sequence[Episode]
) -> Callable[[], dict[str, float]]:
    policy = policies[0]
    chosen = spread_episodes(episodes, _SAMPLES)
    samples = [step for each in chosen for step in keyframe_transitions(each, policy.config)]

    def validate() -> dict[str, float]:
        errors = np.array([chamfers(policy, sample, seed) for seed, sample in enumerate(samples)])
        names = ("recorded", "turned", "static")
        figures = dict(zip(names, errors.mean(0), strict=True))
        spreads = errors.std(0, ddof=1) / len(errors) ** 0.5
        return figures | {f"{name}_se": se for name, se in zip(names, spreads, strict=True)}

    return validate


@torch.no_grad()
def chamfers(policy: Policy, sample: Transition, seed: int) -> list[float]:
    """In millimetres: as recorded, with scene and action turned at random, and if nothing moves.

    The turn is about the vertical through the gripper, so the scene is still one that could be.
    """
    rng, frame = np.random.default_rng(seed), sample.now.frame
    scene = frame.scene(policy.config.scene, rng)[None]
    cloud = frame.resampled(min(_GAUSSIANS, len(frame.cloud.parts)), rng)[None]
    command = GripperMotion(frame.gripper, sample.action.pose, sample.action.opens)[None]
    truth = sample.then.frame.cloud.gaussians.means
    words, steps = policy.text(sample.instructions[:1]), torch.tensor([sample.step])

    def error(yaw: float) -> float:
        turn, pivot = roma.rotvec_to_rotmat(torch.tensor([0, 0, yaw])), frame.gripper.position
        motion = Pose(turn, pivot - turn @ pivot)[None]
        inputs = Inputs(scene.transformed(motion), words, steps)
        tokens = policy.network(inputs.to(policy.device)).tokens
        static, _ = policy.network.regressor(cloud.transformed(motion).to(policy.device), tokens)
        moved = policy.network.dynamics(
            static, tokens, command.transformed(motion).to(policy.device)
        )
        return _millimetres(moved.gaussians.means[0], motion.move(truth))

    static = _millimetres(cloud.gaussians.means[0], truth)
    return [error(0.0), error(rng.uniform(-np.pi, np.pi)), static]


def _millimetres(points: torch.Tensor, truth: torch.Tensor) -> float:
    return 1000 * chamfer_distance(points.numpy(force=True), truth.numpy())


def curves(run: Path) -> dict[str, dict[int, float]]:
    """What `validator` logged, by figure and step."""
    events = EventAccumulator(str(run / "tensorboard")).Reload()
    return {
        tag.removeprefix("validation/"): {event.step: event.value for event in events.Scalars(tag)}
        for tag in events.Tags()["scalars"]
        if tag.startswith("validation/")
    }
