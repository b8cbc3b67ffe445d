"""Objects whose class or parts show only in one band of view-dependent colour, or only in shape."""

import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from scipy.spatial.transform import Rotation

from maniegs.base.arrays import Array
from maniegs.base.console import track
from maniegs.base.errors import InputError, unknown_name
from maniegs.base.files import write_text
from maniegs.gaussians import harmonics
from maniegs.gaussians.ply import write_ply
from maniegs.gaussians.points import gaussians_from_points
from maniegs.gaussians.record import Gaussians
from maniegs.mae.data.parts import CATEGORY_LIST

Rng = np.random.Generator

KINDS = ("degree2", "degree3", "parts")
_SPLATS = 1024
_LOBES = ("outward", "inward", "fixed", "scattered")
_STRENGTH = 0.3  # the norm of each band, whatever its lobes


def generate(kind: str, out: Path, objects: int, seed: int) -> None:
    """So many to train on for each class, and a quarter as many to test."""
    if kind not in KINDS:
        raise unknown_name("kind", kind, KINDS)
    if out.exists() and any(out.iterdir()):
        raise InputError(f"{out}: is not empty")
    splits = ["train"] * objects + ["test"] * max(1, objects // 4)
    names = _PARTED if kind == "parts" else _LOBES
    jobs = [(name, number, split) for name in names for number, split in enumerate(splits)]
    rng = np.random.default_rng(seed)
    if kind == "parts":
        return _write_parts(out, jobs, rng)
    for lobes, number, split in track(jobs, "Generating"):
        (folder := out / lobes / split / f"{lobes}_{number:04}").mkdir(parents=True)
        splats = _mottled(_blob(rng), rng)
        write_ply(folder / "point_cloud.ply", _with_band(splats, int(kind[-1]), lobes, rng))
    return None


def _write_parts(out: Path, jobs: list[tuple[str, int, str]], rng: Rng) -> None:
    (out / "splats").mkdir(parents=True)
    lists: dict[str, list[str]] = {"train": [], "val": [], "test": []}
    for name, number, split in track(jobs, "Generating"):
        splats, parts = _PARTED[name](rng)
        write_ply(out / f"splats/{name}-{number:04}.ply", splats)
        x, y, z = splats.means.numpy().T
        (out / name).mkdir(exist_ok=True)
        np.savetxt(out / f"{name}/{number:04}.txt", np.stack([x, z, -y, parts], 1), "%.5g")
        lists[split].append(f"shape_data/{name}/{number:04}")
    (out / "train_test_split").mkdir()
    for split, entries in lists.items():
        write_text(out / f"train_test_split/shuffled_{split}_file_list.json", json.dumps(entries))
    write_text(out / CATEGORY_LIST, "".join(f"{name}\t{name}\n" for name in _PARTED))


def _directions(count: int, rng: Rng) -> Array:
    vectors = rng.standard_normal((count, 3))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _blob(rng: Rng) -> Array:
    """Between an ellipsoid and a box."""
    directions = _directions(_SPLATS, rng)
    norms = np.linalg.norm(directions, rng.uniform(2, 6), axis=1, keepdims=True)
    return directions / norms * rng.uniform(0.4, 1, 3)


def _mottled(points: Array, rng: Rng) -> Gaussians:
    """With colours that say nothing, in every band."""
    colours = rng.uniform(0.25, 0.75, 3) + 0.05 * rng.normal(size=points.shape)
    splats = gaussians_from_points(points, colours)
    splats = replace(splats, sh=torch.cat([splats.sh, torch.zeros(len(points), 15, 3)], 1))
    for degree in (1, 2, 3):
        splats = _with_band(splats, degree, str(rng.choice(_LOBES)), rng)
    return splats


def _with_band(splats: Gaussians, degree: int, lobes: str, rng: Rng) -> Gaussians:
    """A lobe on each splat. The kinds differ only in where it points, and in its sign."""
    axes = {
        "fixed": _directions(1, rng).repeat(len(splats), 0),
        "scattered": _directions(len(splats), rng),
    }.get(lobes, splats.means.numpy() - splats.means.numpy().mean(0))
    band, sh = slice(degree**2, (degree + 1) ** 2), splats.sh.clone()
    directions = torch.tensor(axes / np.linalg.norm(axes, axis=1)[:, None])
    lobe = harmonics.basis(directions, degree)[:, band]
    sign = {"outward": 1, "inward": -1}.get(lobes, rng.choice([-1, 1]))
    sh[:, band] = (sign * _STRENGTH * lobe / lobe.norm(dim=1, keepdim=True))[..., None]
    return replace(splats, sh=sh)


def _orb(rng: Rng) -> tuple[Gaussians, Array]:
    """Three regions, told apart by degree 2 alone."""
    splats = _mottled(_blob(rng), rng)
    turn = Rotation.random(rng=rng).as_matrix()
    parts = (splats.means.numpy() @ (turn - turn.mean(1, keepdims=True))).argmax(1)
    options = torch.stack(
        [_with_band(splats, 2, lobes, rng).sh for lobes in ("outward", "inward", "scattered")]
    )
    return replace(splats, sh=options[torch.from_numpy(parts), torch.arange(len(parts))]), parts


def _table(rng: Rng) -> tuple[Gaussians, Array]:
    width, depth, height = rng.uniform([0.5, 0.3, 0.4], [1, 0.7, 1.1])
    top = rng.uniform(-1, 1, (640, 3)) * [width, depth, 0.02] + [0, 0, height]
    feet = rng.choice([-1, 1], (384, 3)) * [width, depth, 0] * rng.uniform(0.6, 0.95)
    return _assembled([top, feet + _tube(384, 0.04, 0.04, height, rng)], 3, rng)


def _lamp(rng: Rng) -> tuple[Gaussians, Array]:
    foot, pole, rim, shade = rng.uniform([0.2, 0.5, 0.25, 0.25], [0.45, 1.2, 0.5, 0.6])
    pieces = [_tube(256, foot, 0, 0.05, rng), _tube(192, 0.03, 0.03, pole, rng)]
    pieces.append(_tube(576, rim, rim / 2, shade, rng) + np.array([0, 0, pole]))
    return _assembled(pieces, 5, rng)


def _mug(rng: Rng) -> tuple[Gaussians, Array]:
    radius, height, reach = rng.uniform([0.3, 0.7, 0.2], [0.5, 1.1, 0.33])
    body = np.concatenate([_tube(704, radius, radius, height, rng), _tube(160, radius, 0, 0, rng)])
    angles = rng.uniform(0, np.pi, 160)
    arc = reach * np.stack([np.sin(angles), 0 * angles, np.cos(angles)], 1)
    return _assembled([body, arc + [radius, 0, height / 2] + 0.04 * _directions(160, rng)], 8, rng)


def _tube(count: int, lower: float, upper: float, height: float, rng: Rng) -> Array:
    angles, shares = rng.random((2, count)) * [[2 * np.pi], [1]]
    radii = lower + (upper - lower) * shares
    return np.stack([radii * np.cos(angles), radii * np.sin(angles), height * shares], 1)


def _assembled(pieces: list[Array], first_part: int, rng: Rng) -> tuple[Gaussians, Array]:
    parts = np.repeat(first_part + np.arange(len(pieces)), list(map(len, pieces)))
    order = rng.permutation(len(parts))
    return _mottled(np.concatenate(pieces)[order], rng), parts[order]


_PARTED: dict[str, Callable[[Rng], tuple[Gaussians, Array]]] = {
    "orb": _orb,
    "table": _table,
    "lamp": _lamp,
    "mug": _mug,
}
