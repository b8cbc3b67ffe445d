"""Objects cut down to what a model reads, once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import torch
from scipy.spatial import KDTree
from torch import Tensor

from maniegs.base.errors import InputError
from maniegs.gaussians.ply import near_origin
from maniegs.gaussians.record import Gaussians
from maniegs.mae.config import InputConfig
from maniegs.mae.data.shape import Shape
from maniegs.mae.groups import normalised, spread
from maniegs.training.cache import Cache, code_digest, file_stamps, read_entry


@dataclass(frozen=True, eq=False)
class Prepared:
    sample: Gaussians  # [input.splats]
    queries: Gaussians  # [P], the nearest splat to each labelled point
    parts: Tensor  # [P]


def preparer(config: InputConfig, store: Cache) -> Callable[[Shape], Prepared]:
    """Objects with files of their own wait on disk, since ShapeSplat would not fit in memory."""
    in_memory = cache(partial(_tensors, config=config))

    @cache
    def on_disk(shape: Shape) -> Callable[[], dict[str, Tensor]]:
        stamps = [(str(path.resolve()), *file_stamps(path)) for path in shape.files]
        inputs = code_digest(), stamps, bool(shape.parts), config.splats, config.sh_degree
        return partial(read_entry, store.entry(inputs, partial(_tensors, shape, config)))

    def prepare(shape: Shape) -> Prepared:
        tensors = dict(on_disk(shape)() if shape.files else in_memory(shape))
        parts = tensors.pop("parts")
        splats = Gaussians(**tensors)
        return Prepared(splats[: config.splats], splats[config.splats :], parts)

    return prepare


def _tensors(shape: Shape, config: InputConfig) -> dict[str, Tensor]:
    splats = shape.splats()
    splats = splats[splats.usable()]
    if not len(splats):
        raise InputError(f"{shape.files[0] if shape.files else shape.name}: holds no splats")
    nearest = parts = np.zeros(0, np.int64)
    if shape.parts is not None:
        points, parts = shape.parts()
        nearest = KDTree(splats.means.numpy()).query(points)[1]
    sample = spread(splats := near_origin(splats), config.splats)
    both = Gaussians.concatenate([sample, splats.rows(nearest)])
    return vars(normalised(both, sample, config.sh_degree)) | {"parts": torch.from_numpy(parts)}
