"""Each token votes for a pose, and the strongest cluster of votes wins."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, normalize, softplus

from agents.config import PolicyConfig
from agents.network.heads.anchors import Anchors
from agents.network.heads.faces import face_directions
from agents.network.heads.prediction import Action, Mode, Prediction
from maniegs.base.constants import constant
from maniegs.encoder.config import EncoderConfig
from maniegs.equivariant.algebra import to_vectors
from maniegs.equivariant.block import LENGTH_UNIT, Tokens
from maniegs.equivariant.layers import mlp
from maniegs.geometry.rigid import Pose
from maniegs.perception.frame import PatchScene

_ROTATIONS = 3  # candidates a token, since a symmetric object can be grasped in several ways
_TURN_HANDICAP = 2.0  # on its log weight: most objects look different when turned
_VECTORS = 1 + 2 * _ROTATIONS  # an offset, and two axes for each rotation

# Lengths are metres; rotations are compared by their Frobenius distance.
_MIN_SPREAD, _SPREAD_UNIT = 0.003, 0.03
_ROTATION_SPREAD = 0.2
_NEARBY = (0.04, 0.04, 0.08)  # a target often hovers above the object that it concerns
_POSITION_CLUSTER, _ROTATION_CLUSTER = 0.025, 0.27
_SAME_GOAL, _MOST_MODES, _UNLIKELY = 0.035, 5, 0.01
_LOSS_WEIGHTS = {"mixture": 0.3, "position": 30.0, "rotation": 0.5, "flags": 1.0, "nearby": 0.5}


@dataclass(frozen=True, eq=False)
class Votes(Prediction):
    voters: Tensor  # [B, T, 3], the tokens' own positions
    positions: Tensor  # [B, T, 3]
    spreads: Tensor  # [B, T], the error that each vote expects of itself
    rotations: Tensor  # [B, T, R, 3, 3]
    rotation_log_weights: Tensor  # [B, T, R]

    def loss(self, truth: Action) -> Tensor:
        target = truth.pose.position[:, None]
        misses = _soft_norm(self.positions - target, 3e-4)
        # Each vote is a Laplace distribution in three dimensions.
        joint = self.log_weights - misses / self.spreads - 3 * (self.spreads / _SPREAD_UNIT).log()
        # Tokens near the target see it best: they are trained even while others hold the weight.
        nearby = (-((self.voters - target) / constant(_NEARBY, target)).norm(dim=-1)).softmax(1)
        trained = (nearby + joint.detach().softmax(1)) / 2

        turns = _soft_norm((self.rotations - truth.pose.rotation[:, None, None]).flatten(-2), 3e-3)
        rotation = -(self.rotation_log_weights - turns / _ROTATION_SPREAD).logsumexp(-1)
        wanted = truth.flags[:, None].expand_as(self.flag_logits)
        flags = binary_cross_entropy_with_logits(self.flag_logits, wanted, reduction="none")
        terms = {
            "mixture": -joint.logsumexp(1),
            "position": (trained * misses).sum(1),
            "rotation": (trained * rotation).sum(1),
            "flags": (trained * flags.sum(-1)).sum(1),
            "nearby": -(nearby * self.log_weights).sum(1),
        }
        return torch.stack([_LOSS_WEIGHTS[name] * term for name, term in terms.items()]).sum(0)

    def best(self) -> Action:
        members = _strongest_cluster(self.positions, self.log_weights.softmax(1), _POSITION_CLUSTER)
        precise = normalize(members / self.spreads, p=1, dim=1)
        support = (members[..., None] * self.rotation_log_weights.exp()).flatten(1)
        support, kept = support.topk(min(_ROTATIONS * members.shape[1], support.shape[1]))
        candidates = self.rotations.flatten(1, 2).flatten(2).take_along_dim(kept[..., None], 1)
        agreeing = _strongest_cluster(candidates, support, _ROTATION_CLUSTER)
        import roma  # which takes a second, and most policies never ask their network

        rotation = roma.special_procrustes(_mean(candidates, agreeing).unflatten(1, (3, 3)))
        flags = _mean(self.flag_logits.sigmoid(), members).round()
        return Action(Pose(rotation, _mean(self.positions, precise)), flags)

    def modes(self) -> list[Mode]:
        rest, modes = replace(self, log_weights=self.log_weights.log_softmax(1)), list[Mode]()
        while len(modes) < _MOST_MODES and rest.log_weights.exp().sum() > _UNLIKELY:
            action = rest.best()
            gaps = (self.positions - action.pose.position[:, None]).norm(dim=-1)
            shares = (rest.log_weights - 0.5 * (gaps / _POSITION_CLUSTER) ** 2).softmax(1)
            own = gaps < _SAME_GOAL
            mass = max(float((rest.log_weights.exp() * own).sum()), _UNLIKELY**2)
            modes.append(Mode.of(action[0], mass, float((shares * self.spreads).sum())))
            rest = replace(rest, log_weights=rest.log_weights.masked_fill(own, -torch.inf))
        return modes


class VotesHead(nn.Module):
    """Invariant answers weigh each token's equivariant vectors, so votes turn with the scene."""

    def __init__(self, encoder: EncoderConfig, policy: PolicyConfig) -> None:
        super().__init__()
        self.turns = 4 if policy.quarter_turns else 1
        self.faces = policy.faces
        basis = 2 * (encoder.channels + policy.faces) + 4
        self.coefficients = mlp(encoder.scalars, encoder.scalars, _VECTORS * basis)
        self.confidences = mlp(encoder.scalars, encoder.scalars, 4 + _ROTATIONS * self.turns)
        self.anchors = Anchors(encoder.scalars) if policy.anchors else None

    def forward(self, answers: Tensor, tokens: Tokens, scene: PatchScene) -> Votes:
        own = to_vectors(tokens.channels)
        if self.faces:
            own = torch.cat([own, face_directions(scene, tokens.positions)[:, :, None]], 2)
        up = scene.up[:, None, None]
        references = torch.cat([up, scene.gripper.rotation.mT[:, None]], 2)
        basis = torch.cat(
            [own, torch.linalg.cross(up, own), references.expand(*own.shape[:2], 4, 3)], 2
        )
        vectors = self.coefficients(answers).unflatten(-1, (_VECTORS, -1)) @ basis
        offset, approach, side = vectors.split([1, _ROTATIONS, _ROTATIONS], 2)
        z = normalize(approach, dim=-1, eps=1e-4)
        y = normalize(torch.linalg.cross(z, side), dim=-1, eps=1e-4)
        x = torch.linalg.cross(y, z)
        # However a demo takes a cube, it then teaches the same candidate.
        sides = [(x, y), (y, -x), (-x, -y), (-y, x)][: self.turns]
        rotations = torch.cat([torch.stack([*side, z], -1) for side in sides], 2)

        weight, spread, flags, rotation_weights = self.confidences(answers).split(
            [1, 1, 2, _ROTATIONS * self.turns], -1
        )
        turned = torch.arange(rotations.shape[2], device=answers.device) >= _ROTATIONS
        starts = tokens.positions
        if self.anchors is not None:
            starts = self.anchors(answers, starts, scene)
        return Votes(
            log_weights=weight[..., 0].log_softmax(1),
            flag_logits=flags,
            voters=tokens.positions,
            positions=starts + LENGTH_UNIT * offset[:, :, 0],
            spreads=_MIN_SPREAD + _SPREAD_UNIT * softplus(spread[..., 0]),
            rotations=rotations,
            rotation_log_weights=(rotation_weights - _TURN_HANDICAP * turned).log_softmax(-1),
        )


def _strongest_cluster(points: Tensor, weights: Tensor, radius: float) -> Tensor:
    """Shares [B, N] of the points [B, N, D] in the mode of their weighted density."""
    # -|a - b|² / 2 is a·b - |a|² / 2 - |b|² / 2, and so one product.
    scaled = points / radius
    half, one = -0.5 * scaled.square().sum(-1, keepdim=True), torch.ones_like(scaled[..., :1])
    gaps = torch.cat([scaled, half, one], -1) @ torch.cat([scaled, one, half], -1).mT
    affinity = gaps.clamp_(min=-30).exp_()  # subnormal numbers are slow
    densest = (affinity @ weights[..., None])[..., 0].argmax(1)
    members = affinity[torch.arange(len(points)), densest] * weights
    # Mean shift makes the result smooth: it no longer matters which of two close points won.
    for _ in range(3):
        centre = _mean(points, normalize(members, p=1, dim=1))
        members = weights * torch.exp(-0.5 * ((points - centre[:, None]) / radius).square().sum(-1))
    return normalize(members, p=1, dim=1)


def _mean(values: Tensor, shares: Tensor) -> Tensor:
    return (shares[..., None] * values).sum(1)


def _soft_norm(vectors: Tensor, softness: float) -> Tensor:
    return (vectors.square().sum(-1) + softness**2).sqrt()
