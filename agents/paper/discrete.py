"""The paper's head: 1 cm cells and 5 degree Euler bins, in the frame of the robot's base."""

from dataclasses import dataclass
from math import radians

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from agents.network.heads.prediction import Action, Prediction
from maniegs.base.constants import constant
from maniegs.encoder.config import EncoderConfig
from maniegs.equivariant.algebra import to_vectors
from maniegs.equivariant.block import Tokens
from maniegs.equivariant.layers import mlp
from maniegs.geometry.angles import euler_angles
from maniegs.geometry.rigid import Pose
from maniegs.perception.config import SceneConfig
from maniegs.perception.frame import PatchScene

_CELL = 0.01  # metres
_BINS = 72
_BIN = radians(360 / _BINS)


@dataclass(frozen=True)
class Grid:
    low: tuple[float, ...]
    shape: tuple[int, ...]

    @classmethod
    def over(cls, scene: SceneConfig) -> "Grid":
        sides = zip(scene.workspace_low, scene.workspace_high, strict=True)
        return cls(
            tuple(scene.workspace_low), tuple(max(1, round((b - a) / _CELL)) for a, b in sides)
        )

    def cells(self, positions: Tensor) -> Tensor:
        cells = ((positions - constant(self.low, positions)) / _CELL).floor().long()
        return cells.clamp(min=0).minimum(constant(self.shape, cells) - 1)

    def centres(self, cells: Tensor) -> Tensor:
        return (cells + 0.5) * _CELL + torch.tensor(self.low, device=cells.device)


@dataclass(frozen=True, eq=False)
class CellScores(Prediction):
    """A softmax over all cells without their volume: each token scores the three axes apart."""

    axis_log_shares: Tensor  # [B, T, 3, cells along the longest axis]
    angle_logits: Tensor  # [B, T, 3, 72]
    grid: Grid

    def log_probability(self, cells: Tensor) -> Tensor:
        """Of the cells [B, N, 3], as [B, N]."""
        index = cells.mT[:, None].expand(*self.axis_log_shares.shape[:3], -1)
        by_token = self.axis_log_shares.gather(-1, index).sum(2)
        return (self.log_weights.log_softmax(1)[..., None] + by_token).logsumexp(1)

    def loss(self, truth: Action) -> Tensor:
        """The sum of six cross-entropies: cell, three angles, gripper and collisions."""
        cell = -self.log_probability(self.grid.cells(truth.pose.position)[:, None])[:, 0]
        bins = (euler_angles(truth.pose.rotation) / _BIN).round().long() + _BINS // 2
        angles = cross_entropy(self._pool(self.angle_logits).mT, bins % _BINS, reduction="none")
        logits = self._pool(self.flag_logits)
        flags = binary_cross_entropy_with_logits(logits, truth.flags, reduction="none")
        return cell + angles.sum(1) + flags.sum(1)

    def best(self) -> Action:
        """The likeliest of the tokens' favourite cells."""
        favourites = self.axis_log_shares.argmax(-1)
        likeliest = self.log_probability(favourites).argmax(1)
        cells = favourites[torch.arange(len(favourites)), likeliest]
        angles = (self._pool(self.angle_logits).argmax(-1) - _BINS // 2) * _BIN
        import roma  # as in `VotesHead`

        pose = Pose(roma.euler_to_rotmat("xyz", angles.unbind(-1)), self.grid.centres(cells))
        return Action(pose, self._pool(self.flag_logits).sigmoid().round())

    def _pool(self, logits: Tensor) -> Tensor:
        return torch.einsum("bt,bt...->b...", self.log_weights.softmax(1), logits)


class DiscreteHead(nn.Module):
    def __init__(self, encoder: EncoderConfig, scene: SceneConfig) -> None:
        super().__init__()
        self.grid = Grid.over(scene)
        self.longest = max(self.grid.shape)
        self.sizes = [1, 2, 3 * _BINS, 3 * (2 * self.longest - 1)]
        inputs = encoder.scalars + 3 * encoder.channels + 9
        self.logits = mlp(inputs, 2 * encoder.scalars, sum(self.sizes))

    def forward(self, answers: Tensor, tokens: Tokens, scene: PatchScene) -> CellScores:
        # Cells and bins belong to the base's axes, so the head reads vectors along those.
        axes = scene.gripper.rotation.flatten(1)[:, None].expand(*answers.shape[:2], 9)
        inputs = torch.cat([answers, to_vectors(tokens.channels).flatten(2), axes], -1)
        weight, flags, angles, steps = self.logits(inputs).split(self.sizes, -1)

        # A token scores steps from its own cell, so what it learns holds wherever it lies.
        cells = torch.arange(self.longest, device=answers.device)
        from_own = cells - self.grid.cells(tokens.positions)[..., None] + self.longest - 1
        scores = steps.unflatten(-1, (3, -1)).gather(-1, from_own)
        outside = cells >= constant(self.grid.shape, cells)[:, None]
        return CellScores(
            log_weights=weight[..., 0].log_softmax(1),
            flag_logits=flags,
            axis_log_shares=scores.masked_fill(outside, -torch.inf).log_softmax(-1),
            angle_logits=angles.unflatten(-1, (3, _BINS)),
            grid=self.grid,
        )
