"""The teacher of the semantic loss: DINOv2's patch features, in a few fixed directions."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import adaptive_avg_pool2d, interpolate

from agents.config import WorldConfig
from maniegs.base.console import track
from maniegs.base.errors import InputError
from maniegs.base.hub import load_frozen

_IMAGENET_MEAN, _IMAGENET_STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_IMAGES_FOR_PCA = 64
_BATCH = 16


@torch.no_grad()
def semantic_maps(
    photos: Sequence[Callable[[], tuple[Tensor, Tensor]]], config: WorldConfig, device: torch.device
) -> Tensor:
    """Features [N, F, h, w]. A photo reads a uint8 image [H, W, 3], and where the Gaussians are.

    One PCA, fitted there, serves all images, so that a channel means the same in each.
    """
    teacher = load_frozen(config.semantic_model, config.semantic_revision).to(device)
    if not hasattr(teacher.config, "patch_size"):
        raise InputError(f"world.semantic_model: {config.semantic_model} is no vision transformer")
    side = max(1, config.semantic_image_size // teacher.config.patch_size)
    mean, std = (torch.tensor(values)[:, None, None] for values in (_IMAGENET_MEAN, _IMAGENET_STD))

    def patch_features(batch: Sequence[Tensor]) -> Tensor:
        size = side * teacher.config.patch_size
        images = (image.movedim(-1, 0)[None] / 255 for image in batch)
        pixels = torch.cat([interpolate(x, size, mode="bilinear", antialias=True) for x in images])
        hidden = teacher(((pixels - mean) / std).to(device)).last_hidden_state
        return hidden[:, -side * side :].cpu()

    picks = np.unique(np.linspace(0, len(photos) - 1, _IMAGES_FOR_PCA).astype(int))
    images, modelled = zip(*(photos[pick]() for pick in picks), strict=True)
    samples = patch_features(images).flatten(0, 1).double()
    coverage = torch.stack(modelled).double()
    weights = adaptive_avg_pool2d(coverage, (side, side)).flatten() + 1e-3
    centre = (weights @ samples / weights.sum()).float()
    directions = torch.linalg.eigh(samples.T.cov(aweights=weights, correction=0)).eigenvectors
    directions = directions[:, -config.semantic_features :].float()
    # An eigenvector's sign is arbitrary; fixing it lets a run resume on another machine.
    directions *= directions.gather(0, directions.abs().argmax(0, keepdim=True)).sign()

    maps = torch.empty(len(photos), directions.shape[1], side, side)
    for start in track(range(0, len(photos), _BATCH), "Semantic features"):
        features = patch_features([photo()[0] for photo in photos[start : start + _BATCH]])
        reduced = (features - centre) @ directions
        maps[start : start + _BATCH] = reduced.mT.unflatten(2, (side, side))
    return maps
