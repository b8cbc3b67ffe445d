"""What the auxiliary heads learn from (eq. 57)."""

import torch
from torch import Tensor
from torch.nn.functional import adaptive_avg_pool2d, cosine_similarity

from agents.paper.targets import TargetView
from maniegs.perception.frame import Cloud
from maniegs.perception.parts import Part
from maniegs.training import processes

_CHAMFER_QUERIES = 256
_CHAMFER_SOFTNESS = 0.003  # metres, below which a distance is only the spacing of pixels


def view_loss(rgb: Tensor, target: TargetView) -> Tensor:
    """The mean squared colour error over the pixels that the target shows."""
    return ((rgb - target.rgb / 255).square() * (target.known / 255)[..., None]).mean()


def semantic_loss(features: Tensor, target: TargetView) -> Tensor:
    """One less the cosine to the teacher's features, over the patches that hold Gaussians."""
    grid = target.semantics.shape[-2], target.semantics.shape[-1]
    pooled = adaptive_avg_pool2d(features.movedim(-1, 1), grid)
    weights = adaptive_avg_pool2d(target.modelled / 255, grid)
    misses = 1 - cosine_similarity(pooled, target.semantics, dim=1, eps=1e-2)
    return _weighted_mean(misses, weights)


def chamfer_loss(moved: Cloud, following: Cloud) -> Tensor:
    """The Chamfer distance in metres, each part matched with its own kind.

    An image has gradient only where a splat already lies, and between keyframes the gripper
    travels far. This loss reaches that far.
    """
    return (_mean_distance(moved, following) + _mean_distance(following, moved)) / 2


def _mean_distance(source: Cloud, target: Cloud) -> Tensor:
    queries = source[:, :_CHAMFER_QUERIES]  # clouds are in random order
    points, candidates = queries.gaussians.means, target.gaussians.means
    with torch.no_grad():
        strangers = queries.parts[:, :, None] != target.parts[:, None]
        gaps, nearest = torch.cdist(points, candidates).masked_fill_(strangers, torch.inf).min(-1)
        matched = gaps.isfinite() & (queries.parts != Part.NO_READING)
    offsets = points - candidates.gather(1, nearest[..., None].expand_as(points))
    distances = (offsets.square().sum(-1) + _CHAMFER_SOFTNESS**2).sqrt()
    return _weighted_mean(distances, matched)


def _weighted_mean(values: Tensor, weights: Tensor) -> Tensor:
    """Scaled so that its mean over the processes is the weighted mean of the whole batch."""
    total = processes.summed(weights.sum()).clamp(min=1e-6)
    return (values * weights).sum() / (total / processes.count())
