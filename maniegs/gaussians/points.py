"""Point clouds, and flat Gaussians that stand for them."""

from pathlib import Path

import numpy as np
import torch
from scipy.spatial import KDTree
from torch import Tensor

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError, reading
from maniegs.base.limits import check_limit
from maniegs.gaussians import harmonics
from maniegs.gaussians.ply import columns, holds_splats, open_ply, splats_of
from maniegs.gaussians.record import Gaussians
from maniegs.geometry.rigid import matrix_to_wxyz

SUFFIXES = (".ply", ".npy", ".txt", ".xyz", ".pts", ".csv")

_NEIGHBOURS = 16
_THINNEST = 0.1  # of the distance to the farthest neighbour
_SIZE = 0.6  # of the neighbours' spread: enough to close the surface
_OPACITY = 0.9
_GREY = 0.7


def read_splats_or_points(path: Path) -> Gaussians:
    if path.suffix.lower() != ".ply":
        return gaussians_from_points(read_table(path)[:, :3], source=path)
    vertices = open_ply(path)["vertex"].data
    if holds_splats(vertices):
        return splats_of(path, vertices)
    rgb = None
    if "red" in vertices.dtype.names:
        rgb = columns(path, vertices, ["red", "green", "blue"]).numpy()
        rgb = rgb / 255 if vertices.dtype["red"].kind in "iu" else rgb
    return gaussians_from_points(columns(path, vertices, ["x", "y", "z"]).numpy(), rgb, path)


def read_table(path: Path) -> Array:
    """A row for each point, which begins with x, y and z."""
    with reading(path, "the points", ValueError, EOFError):
        if path.suffix.lower() == ".npy":
            table = np.load(path, mmap_mode="r")
        else:
            lines = path.read_text("utf-8-sig").replace(",", " ").splitlines()
            titles = next((n for n, line in enumerate(lines) if len(_numbers(line)) >= 3), 0)
            table = np.loadtxt(lines[titles:], ndmin=2)
        if table.ndim != 2 or table.shape[1] < 3:
            raise InputError(f"{path}: expected rows of x, y, z, not the shape {list(table.shape)}")
        check_limit(path, len(table), "splats")
        return np.array(table, np.float64)


def gaussians_from_points(
    points: Array, rgb: Array | None = None, source: Path | str = "points"
) -> Gaussians:
    """One Gaussian at each point [N, 3], shaped like its neighbourhood. `rgb` runs from 0 to 1."""
    points = np.asarray(points, np.float64)
    if not np.isfinite(points).all():
        raise InputError(f"{source}: some coordinates are not finite")
    distinct = np.unique(points, axis=0)
    if len(distinct) <= _NEIGHBOURS:
        raise InputError(f"{source}: {len(distinct)} distinct points are too few for a surface")
    distances, neighbours = KDTree(distinct).query(points, _NEIGHBOURS)
    reach = distances[:, -1:]
    # The farthest neighbour has no weight, so it does not matter who wins a tie for that place.
    weights = 1.0 - np.square(distances / reach)
    weights = (weights / weights.sum(1, keepdims=True))[..., None]
    offsets = distinct[neighbours] - points[:, None]
    offsets -= (weights * offsets).sum(1, keepdims=True)
    covariances = (weights * offsets).mT @ offsets + (_THINNEST * reach[..., None]) ** 2 * np.eye(3)
    colours = np.full_like(points, _GREY) if rgb is None else np.asarray(rgb)
    quats, scales = quats_and_variances(torch.from_numpy(covariances))
    return Gaussians(
        means=torch.tensor(points),
        quats=quats,
        scales=_SIZE * scales.sqrt(),
        opacities=torch.full((len(points),), _OPACITY),
        sh=harmonics.from_rgb(torch.tensor(colours)),
    ).to(torch.float32)


def quats_and_variances(matrices: Tensor) -> tuple[Tensor, Tensor]:
    """The axes and eigenvalues of symmetric matrices [..., 3, 3], the smallest last."""
    values, axes = torch.linalg.eigh(-matrices)
    return matrix_to_wxyz(axes * axes.det().sign()[..., None, None]), -values


def _numbers(line: str) -> list[str]:
    return [word for word in line.split() if word.lstrip("+-.")[:1].isdigit()]
