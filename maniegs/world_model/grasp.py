"""Which Gaussians belong to the thing that closed fingers hold.

It may be a block, or one drawer of a cabinet, whose handle the camera may not even see.
"""

import numpy as np
import torch
from torch import Tensor, nn

from maniegs.base.arrays import Array
from maniegs.scene.hand import Hand
from maniegs.scene.segments import segment_means
from maniegs.world_model.state import State

_SEEDS = 5
_LENGTHS = (0.02, 0.07, 0.25)  # metres, at which an offset's features saturate
_AT_HAND = 0.06  # metres
_STRAY = 0.25
_THRESHOLD = -1.5  # log odds: in a large thing, images show rest more readily than motion
_FEATURES, _WIDTH = 61, 96


def grasp_features(state: State) -> Tensor:
    """Invariants [N, F] of each Gaussian. The last is what geometry alone suggests, as a logit."""
    points, hand, segments = state.points, state.hand, state.segments
    local = hand.local(points)
    distances = np.linalg.norm(local, axis=1)
    # By the fingers' whole travel, so that a measured grasp and a predicted one look alike.
    between = Hand(hand.pose, False, state.finger_travel).between_fingers(points)
    seeds = np.argsort(distances + ~between)[: max(_SEEDS, between.sum())]
    # The gripper is symmetric, so each Gaussian sees the scene mirrored into one quadrant.
    mirror = np.column_stack([np.where(local[:, :2] < 0, -1, 1), np.ones(len(local))])
    axes = hand.pose[:3, :3]

    offsets = [
        local * mirror,
        points[:, 2:] - hand.tip[2],
        points[:, 2:] - state.floor,
        distances[:, None],
    ]
    context = [
        np.full((len(local), 1), distances.min()),
        np.full((len(local), 1), hand.tip[2] - state.floor),
    ]
    others = [state.normals @ axes * mirror, state.normals[:, 2:], axes[2] * mirror]
    for labels in (segments.regions, segments.components):
        middles = segment_means(local, labels)
        spreads = np.sqrt(segment_means((local - middles) ** 2, labels))
        lowest = np.full(len(labels), np.inf)  # what hangs in the air must be held
        np.minimum.at(lowest, labels, points[:, 2] - state.floor)
        context += [middles * mirror, spreads, lowest[labels, None]]
        seeded = np.bincount(labels[seeds], minlength=labels.max() + 1)[labels]
        sizes = np.log(np.bincount(labels)[labels]) / 4
        others += [np.column_stack([seeded > 0, seeded / len(seeds), sizes])]
    unlike = np.linalg.norm(state.tints - state.tints[seeds].mean(0), axis=1, keepdims=True)
    others += [np.tanh(unlike / 0.1), between[:, None], np.full_like(unlike, between.any())]
    gripped = np.isin(segments.bodies, segments.bodies[between])
    features = [
        *(np.tanh(np.hstack(offsets) / length) for length in _LENGTHS),
        np.tanh(np.hstack(context) / _LENGTHS[1]),
        np.hstack(offsets[:2]) / _LENGTHS[2],
        np.cos(np.hstack(offsets[:3]) / _LENGTHS[0]) * np.exp(-distances / _LENGTHS[2])[:, None],
        *others,
        np.full_like(unlike, np.log1p(between.sum()) / 3),
        np.where(gripped, 3.0, -3.0)[:, None],
    ]
    return torch.from_numpy(np.hstack(features, dtype=np.float32))


class Grasp(nn.Module):
    """Corrects geometry's suggestion, which is the whole of each body between the fingers."""

    def __init__(self) -> None:
        super().__init__()
        self.hidden = nn.Sequential(
            nn.Linear(_FEATURES, _WIDTH), nn.SiLU(), nn.Linear(_WIDTH, _WIDTH), nn.SiLU()
        )
        self.correction = nn.Linear(_WIDTH, 1, bias=False)
        nn.init.zeros_(self.correction.weight)

    def forward(self, features: Tensor) -> Tensor:
        """The log odds [N] that each Gaussian is held."""
        return features[:, -1] + self.correction(self.hidden(features))[:, 0]

    @torch.no_grad()
    def held(self, state: State) -> Array:
        if not len(state.points):
            return state.held
        segments = state.segments
        held = self(grasp_features(state)).numpy() > np.where(segments.large, _THRESHOLD, 0)
        shares = segment_means(held[:, None], segments.regions)[:, 0]
        # A few stray answers must not tear a thing apart. Only a clear part of it may come off.
        held = (shares > 1 - _STRAY) | (held & (segments.large | (shares > _STRAY)))
        # The fingers cut what they hold into several components, and none of those can float.
        near = np.linalg.norm(state.points - state.hand.tip, axis=1) < _AT_HAND
        aloft = near & (state.points[:, 2] > state.floor + _AT_HAND)
        return held | (segment_means(aloft[:, None], segments.components)[:, 0] == 1)
