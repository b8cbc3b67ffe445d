"""Drawing each step's batch, from the seed and the step alone."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import torch
from scipy.spatial.transform import Rotation
from torch import Tensor

from maniegs.gaussians.record import Gaussians
from maniegs.mae.config import DataConfig, MaeConfig
from maniegs.mae.data.prepared import Prepared
from maniegs.mae.data.shape import Shape
from maniegs.mae.groups import Groups, grouped
from maniegs.mae.networks.models import Batch


class Sampler:
    def __init__(
        self,
        shapes: Sequence[Shape],
        prepare: Callable[[Shape], Prepared],
        labels: Callable[[Shape, Prepared], Tensor],
        config: MaeConfig,
    ) -> None:
        self.shapes, self.prepare, self.labels, self.config = shapes, prepare, labels, config
        sizes = Counter(shape.category for shape in shapes)
        weights = np.array([sizes[shape.category] for shape in shapes]) ** -config.data.balance
        self.chances = weights / weights.sum()

    def batch(self, step: int, moved: bool) -> Batch:
        config = self.config
        rng = np.random.default_rng([config.seed, step])
        drawn = rng.choice(len(self.shapes), config.train.batch_size, p=self.chances)
        batch = Batch.stack([self._sample(self.shapes[index], rng) for index in drawn])
        batch = _deformed(batch, config.data, rng)
        return _turned(batch, rng) if moved else batch

    def _sample(self, shape: Shape, rng: np.random.Generator) -> Batch:
        prepared = self.prepare(shape)
        groups = grouped(prepared.sample, self.config.input, rng)
        labels = self.labels(shape, prepared)
        if not len(prepared.parts):
            return Batch(groups, prepared.queries, labels)
        chosen = rng.integers(len(labels), size=self.config.data.labelled_points)
        return Batch(groups, prepared.queries.rows(chosen), labels[chosen])


def _deformed(batch: Batch, config: DataConfig, rng: np.random.Generator) -> Batch:
    """Stretched by a function of the object's own spread, and mirrored through its centre."""
    cloud = batch.groups.cloud
    variances, axes = torch.linalg.eigh(cloud.mT @ cloud / cloud.shape[1])
    amplitudes, phases = torch.from_numpy(rng.standard_normal((2, len(cloud), 1, 3), np.float32))
    waves = amplitudes * torch.sin(variances[..., None] * torch.tensor([3, 6, 9]) + 3 * phases)
    growth = (config.stretch * waves.mean(-1)).exp()
    growth /= (variances * growth**2).sum(-1, keepdim=True).sqrt().clamp(min=1e-6)
    signs = torch.from_numpy(rng.choice([1, -1 if config.mirror else 1], len(cloud)))[:, None, None]
    maps = signs * (axes * growth[:, None]) @ axes.mT

    def deformed(splats: Gaussians) -> Gaussians:
        degrees = torch.arange(splats.sh.shape[-2]).sqrt().long()
        parities = (signs**degrees).view(len(signs), *[1] * (splats.sh.ndim - 3), -1, 1)
        means = (splats.means.flatten(1, -2) @ maps).view_as(splats.means)
        return replace(splats, means=means, sh=splats.sh * parities)

    groups = Groups(deformed(batch.groups.patches), cloud @ maps)
    return Batch(groups, deformed(batch.queries), batch.labels)


def _turned(batch: Batch, rng: np.random.Generator) -> Batch:
    """Objects are centred, so of a rigid motion only the turn is left."""
    turns = torch.tensor(Rotation.random(len(batch.labels), rng).as_matrix()).float()
    patches = batch.groups.patches.transformed(turns[:, None], torch.zeros(3))
    groups = Groups(patches, batch.groups.cloud @ turns.mT)
    return Batch(groups, batch.queries.transformed(turns, torch.zeros(3)), batch.labels)
