"""A network's errors on recorded steps, which tell rows apart more finely than their success."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import pi

import numpy as np
import roma
import torch

from agents.learning.transitions import Transition, keyframe_transitions
from agents.network.network import Inputs
from agents.policy import Policy
from maniegs.base.arrays import Array
from maniegs.base.console import track
from maniegs.data.episode import Episode
from maniegs.geometry.rigid import Pose
from maniegs.perception.frame import PatchScene

ERRORS = "step-errors.npy"  # in a row's folder

_RESAMPLINGS = 2000


def step_errors(policy: Policy, episodes: Sequence[Episode]) -> Array:
    """Each step's episode, and its error in metres as recorded and with the scene turned."""
    config = policy.config
    # All rows are judged on the same steps, whether or not they learned to wait.
    config = replace(config, data=replace(config.data, skip_pauses=True))
    return np.array(
        [
            (number, *errors(policy, sample))
            for number, episode in enumerate(track(episodes, "Scoring"))
            for sample in keyframe_transitions(episode, config)
        ]
    )


@torch.no_grad()
def errors(policy: Policy, sample: Transition) -> Iterator[float]:
    """A quarter turn about the vertical takes the robot along: only the coordinates change."""
    rng, count = np.random.default_rng(sample.step), policy.config.policy.samplings
    scene = PatchScene.stack(
        [sample.now.frame.scene(policy.config.scene, rng) for _ in range(count)]
    )
    words, steps = policy.text(sample.instructions[:1] * count), torch.full((count,), sample.step)
    for yaw in (0.0, pi / 2):
        turn = Pose(roma.rotvec_to_rotmat(torch.tensor([0, 0, yaw])), torch.zeros(3))
        inputs = Inputs(scene.transformed(Pose.stack([turn] * count)), words, steps)
        prediction = policy.network(inputs.to(policy.device)).prediction
        chosen = prediction.pooled(count).best().pose.position[0].cpu()
        yield float((chosen - turn.move(sample.action.pose.position)).norm())


def with_interval(episodes: Array, values: Array) -> tuple[float, float, float]:
    """The steps' mean, and its 95 % interval from resampling whole episodes."""
    sums, sizes = (np.bincount(episodes.astype(int), weights) for weights in (values, None))
    draws = np.random.default_rng(0).integers(len(sums), size=(_RESAMPLINGS, len(sums)))
    low, high = np.quantile(sums[draws].sum(1) / sizes[draws].sum(1), [0.025, 0.975])
    return values.mean(), low, high
