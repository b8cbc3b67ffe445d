"""Point clouds, and flat Gaussians that stand for them."""

from pathlib import Path

import numpy as np
import torch
from scipy.spatial import KDTree
from torch import Tensor

from maniegs.base.arrays import Array
from maniegs.base.console import warn
from maniegs.base.errors import InputError
from maniegs.gaussians import harmonics
from maniegs.gaussians.ply import holds_splats, narrowed, splats_of, with_gaps_reported
from maniegs.gaussians.ply_file import MEANS, RGB, colours, columns, has, open_ply, vertices_of
from maniegs.gaussians.point_table import read_table
from maniegs.gaussians.record import Gaussians
from maniegs.geometry.rigid import matrix_to_wxyz

SUFFIXES = (".ply", ".npy", ".txt", ".xyz", ".pts", ".asc", ".csv", ".tsv")

_NEIGHBOURS = 16
_THINNEST = 0.1  # of the distance to the farthest neighbour
_SIZE = 0.6  # of the neighbours' spread: enough to close the surface
_ISOLATED = 2  # reaches of a neighbourhood, beyond which a point is no part of it
_OPACITY = 0.9
_GREY = 0.7
_POINTS_AT_ONCE = 2**16


def read_splats_or_points(path: Path) -> Gaussians:
    if path.suffix.lower() == ".ply":
        vertices = vertices_of(content := open_ply(path, meshes=True))
        if holds_splats(vertices):
            return with_gaps_reported(splats_of(path, vertices), path)
        if "face" in content and content["face"].count:
            warn(f"{path}: only its vertices are used, so large faces leave holes")
    else:
        vertices = read_table(path)
    rgb = colours(path, vertices) if has(vertices, RGB) else None
    return gaussians_from_points(columns(path, vertices, MEANS, np.float64), rgb, path)


def gaussians_from_points(
    points: Array, rgb: Array | None = None, source: Path | str = "points"
) -> Gaussians:
    """One Gaussian at each point [N, 3], shaped like its neighbourhood. `rgb` runs from 0 to 1.

    A point that stands for no reading gets one that is not `usable`.
    """
    points = np.asarray(points, np.float64)
    read = _readings(points)
    if not read.any() and len(points):
        raise InputError(f"{source}: its coordinates are all zero, or not finite")
    distinct = np.unique(points[read], axis=0)
    if len(distinct) <= _NEIGHBOURS:
        raise InputError(f"{source}: {len(distinct)} distinct points are too few for a surface")
    tree, pieces = KDTree(distinct), np.array_split(points[read], read.sum() // _POINTS_AT_ONCE + 1)
    shapes = [quats_and_variances(_covariances(piece, tree)) for piece in pieces]
    quats, variances = (torch.zeros(len(points), size, dtype=torch.float64) for size in (4, 3))
    quats[read], variances[read] = (torch.cat(parts) for parts in zip(*shapes, strict=True))
    rgb = np.full_like(points, _GREY) if rgb is None else np.asarray(rgb)
    splats = Gaussians(
        means=torch.tensor(points),
        quats=quats,
        scales=_SIZE * variances.sqrt(),
        opacities=torch.full((len(points),), _OPACITY),
        sh=harmonics.from_rgb(torch.tensor(rgb)),
    )
    return with_gaps_reported(narrowed(splats), source)


def _readings(points: Array) -> Array:
    """Sensors write NaN or zeros for no reading. Zeros are a point if a surface runs there."""
    finite, elsewhere = np.isfinite(points).all(1), points.any(1)
    if elsewhere.all() or len(others := np.unique(points[finite & elsewhere], axis=0)) < 2:
        return np.asarray(finite & elsewhere)
    nearest = others[np.linalg.norm(others, axis=1).argmin()]
    reach = np.sort(np.linalg.norm(others - nearest, axis=1))[:_NEIGHBOURS].max()
    return finite & (elsewhere | (np.linalg.norm(nearest) < _ISOLATED * reach))


def _covariances(points: Array, tree: KDTree) -> Tensor:
    distances, neighbours = tree.query(points, _NEIGHBOURS)
    reach = distances[:, -1:]
    # The farthest neighbour has no weight, so it does not matter who wins a tie for that place.
    weights = 1.0 - np.square(distances / reach)
    weights = (weights / weights.sum(1, keepdims=True))[..., None]
    offsets = tree.data[neighbours] - points[:, None]
    offsets -= (weights * offsets).sum(1, keepdims=True)
    thickness = (_THINNEST * reach[..., None]) ** 2 * np.eye(3)
    return torch.from_numpy((weights * offsets).mT @ offsets + thickness)


def quats_and_variances(matrices: Tensor) -> tuple[Tensor, Tensor]:
    """The axes and eigenvalues of symmetric matrices [..., 3, 3], the smallest last."""
    values, axes = torch.linalg.eigh(-matrices)
    return matrix_to_wxyz(axes * axes.det().sign()[..., None, None]), -values
