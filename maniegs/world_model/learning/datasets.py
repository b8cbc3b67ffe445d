"""The two things that the world model learns, each as samples and a loss."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from maniegs.base.arrays import Array
from maniegs.base.console import track
from maniegs.base.records import TensorRecord
from maniegs.geometry.poses import transform_points
from maniegs.scene.hand import Hand
from maniegs.world_model.contact_features import ContactFeatures, contacts
from maniegs.world_model.grasp import grasp_features
from maniegs.world_model.learning.counterfactuals import missed, other_outcomes
from maniegs.world_model.learning.outcomes import MOVED, Outcome
from maniegs.world_model.model import WorldModel

_GAUSSIANS, _PROBES = 160, 12  # that are kept of a grasp, and of a body
_GRASP_BATCH, _BODY_BATCH = 1024, 256
_TELLING = 0.015  # metres: a shorter move does not show what is held
_FOLLOWS = 0.25  # the share of its way by which a held Gaussian may lag
_FEWEST = 5  # Gaussians
_AHEAD = 0.8  # the share of a pushed body that is
_AWAY = 0.05  # metres. Fingers that go so far and take nothing along are empty
_NOISE = 0.002  # metres
_SIZES = 25, 100  # Gaussians: between these, a larger body weighs more
_PUSHED, _PASSED_BY = 3.0, 0.2  # the weights of rare and of obvious cases
_MADE_UP = 0.5  # the weight of a made-up outcome, beside a recorded one


@dataclass(frozen=True, eq=False)
class GraspDataset(TensorRecord):
    features: Tensor  # [M, F]
    held: Tensor  # [M]

    def loss(self, grasp: nn.Module, rng: np.random.Generator) -> Tensor:
        batch = self.rows(rng.integers(len(self.held), size=_GRASP_BATCH))
        logits = grasp(batch.features)
        return binary_cross_entropy_with_logits(logits, batch.held)


@dataclass(frozen=True, eq=False)
class MotionDataset(TensorRecord):
    bodies: ContactFeatures  # [M]
    starts: Tensor  # [M, P, 3], some of each body's Gaussians
    ends: Tensor  # [M, P, 3]
    weights: Tensor  # [M]

    def loss(self, dynamics: nn.Module, rng: np.random.Generator) -> Tensor:
        """The mean distance, in decimetres. Its best guess is a median, so a body moves or not."""
        chances = self.weights.double().numpy()
        batch = self.rows(rng.choice(len(chances), _BODY_BATCH, p=chances / chances.sum()))
        errors = dynamics(batch.bodies)[:, None].move(batch.starts) - batch.ends
        return 10 * (errors.square().sum(-1) + _NOISE**2).sqrt().mean()


def grasp_dataset(outcomes: Sequence[Outcome], rng: np.random.Generator) -> GraspDataset | None:
    samples = [each for outcome in outcomes for each in _grasps(outcome, rng)]
    return GraspDataset.concatenate(samples) if samples else None


def _grasps(outcome: Outcome, rng: np.random.Generator) -> Iterator[GraspDataset]:
    state, hand = outcome.state, outcome.state.hand
    if hand.is_open or not len(state.points):
        return
    carried = transform_points(outcome.reached @ np.linalg.inv(hand.pose), state.points)
    way = np.linalg.norm(carried - state.points, axis=1)
    lag = np.linalg.norm(carried - state.points - outcome.displacements, axis=1)
    follows = (lag < _FOLLOWS * way) & (way > _TELLING) & hand.is_holding
    stays = (np.linalg.norm(outcome.displacements, axis=1) <= MOVED) & (way > _TELLING)
    if not hand.is_holding:
        empty = True
    elif follows.sum() >= _FEWEST:
        empty = _is_pushed(state.points[follows], hand, outcome.reached)
    elif outcome.in_play or outcome.sliding or outcome.lost_grip or way.min() < _AWAY:
        return  # a drawer that is pulled the wrong way stays, and was held all the same
    else:
        empty = True
    follows &= not empty
    cases = [(state, follows, follows | stays | empty)]
    if follows.any() and (beside := missed(state, rng)):
        cases.append((beside, np.zeros_like(follows), np.ones_like(follows)))
    for case, held, known in cases:
        # Those near the fingers are the hard ones, and a small object has few.
        distances = np.linalg.norm(case.points - case.hand.tip, axis=1)
        chances = known * (1 + held) / (distances + 0.1)
        chosen = rng.choice(
            len(known), _GAUSSIANS // (1 if held.any() else 4), p=chances / chances.sum()
        )
        labels = torch.from_numpy(held[chosen]).float()
        yield GraspDataset(grasp_features(case)[chosen], labels)


def _is_pushed(followers: Array, hand: Hand, reached: Array) -> bool:
    """Ahead of the fingers, and not between them. Some grippers push with theirs half closed."""
    ahead = (followers - hand.tip) @ (reached[:3, 3] - hand.tip) > 0
    return ahead.mean() > _AHEAD and hand.between_fingers(followers).sum() < _FEWEST


def motion_dataset(
    outcomes: Sequence[Outcome], world: WorldModel, rng: np.random.Generator
) -> MotionDataset | None:
    """With what is held as `world` sees it, which is how the dynamics will be asked."""
    samples: list[MotionDataset] = []
    for outcome in track(outcomes, "Finding contacts"):
        outcome = replace(outcome, state=world.with_grasp(outcome.state))
        samples += _motions(outcome, world, False, rng)
        for _ in range(world.config.dynamics.counterfactuals):
            for other in other_outcomes(outcome, world.outline, rng):
                samples += _motions(other, world, True, rng)
    return MotionDataset.stack(samples) if samples else None


def _motions(
    outcome: Outcome, world: WorldModel, made_up: bool, rng: np.random.Generator
) -> Iterator[MotionDataset]:
    for members, body in contacts(outcome.state, outcome.command, world.outline):
        known = members[np.isfinite(outcome.displacements[members, 0])]
        moves, touched = outcome.moved[known].any(), bool(body.drag.any())
        # Nobody saw what a made-up action does to other things that it runs into.
        if len(known) and not (made_up and touched and not moves):
            probes = rng.choice(known, _PROBES)
            starts = outcome.state.points[probes]
            ends = starts + outcome.displacements[probes]
            weight = np.clip(len(known), *_SIZES) ** 0.5 * (_MADE_UP if made_up else 1)
            if not outcome.state.held[members[0]]:
                weight *= _PUSHED if moves else 1 if touched else _PASSED_BY
                weight *= min(1, len(known) / _SIZES[0])  # a speck tells little
            yield MotionDataset(
                body, *(torch.tensor(x, dtype=torch.float) for x in (starts, ends, weight))
            )
