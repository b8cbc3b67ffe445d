"""Finding the objects of ShapeSplat, ModelNet, ShapeNetPart and arrays of points."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from maniegs.base.arrays import Array
from maniegs.base.console import warn
from maniegs.base.errors import InputError, reading
from maniegs.gaussians.ply import read_ply
from maniegs.gaussians.points import (
    SUFFIXES,
    gaussians_from_points,
    read_splats_or_points,
    read_table,
)
from maniegs.mae.data.shape import Shape

CATEGORY_LIST = "synsetoffset2category.txt"


def read_collection(data: Path, splats: Path | None = None) -> list[Shape]:
    """`splats` is the ShapeSplat folder that goes with ShapeNetPart's labels."""
    if not data.exists():
        raise InputError(f"{data}: no such file or folder")
    if data.is_file():
        shapes = list(_arrays(data))
    elif (data / CATEGORY_LIST).exists():
        own = data / "splats"
        shapes = list(_shapenet_part(data, splats or (own if own.is_dir() else None)))
    else:
        shapes = list(_by_class(data)) or list(_shapesplat(data))
    if all(shape.is_test for shape in shapes):
        raise InputError(f"{data}: holds no training objects, as in CLASS/train/NAME.ply")
    return shapes


def _arrays(path: Path) -> Iterator[Shape]:
    faults = (ValueError, KeyError, IndexError, TypeError, EOFError, BadZipFile)
    with reading(path, "the arrays of points", *faults), np.load(path) as arrays:
        points, labels, splits = arrays["points"], arrays["label"], arrays["split"]
        if points.ndim != 3 or points.shape[2] != 3 or not set(splits) <= {"train", "test"}:
            raise InputError(f"{path}: points must be [N, P, 3], and each split train or test")
        classes = arrays["classes"][labels] if "classes" in arrays else labels
        names = arrays["name"] if "name" in arrays else range(len(points))
        for name, kind, split, cloud in zip(names, classes, splits, points, strict=True):
            load = partial(gaussians_from_points, cloud, source=f"{path}: {name}")
            yield Shape(str(name), str(kind), split == "test", (), load)


def _by_class(root: Path) -> Iterator[Shape]:
    for split in ("train", "test"):
        for folder in sorted(root.glob(f"*/{split}")):
            for entry in _visible(folder):
                path = entry / "point_cloud.ply" if entry.is_dir() else entry
                if path.suffix.lower() not in SUFFIXES or not path.is_file():
                    warn(f"{entry}: holds no splats or points, and is left out")
                    continue
                load = partial(read_splats_or_points, path)
                yield Shape(entry.name, folder.parent.name, split == "test", (path,), load)


def _shapesplat(root: Path) -> Iterator[Shape]:
    """Its authors also list the test objects for training. Here they only test."""
    held_out = set()
    for listing in (*root.glob("test.txt"), *root.glob("*/test.txt")):
        with reading(listing, "the list", ValueError):
            held_out |= {Path(name).stem for name in listing.read_text("utf-8-sig").split()}
    for path in _visible(root):
        if path.suffix.lower() == ".ply":
            load, synset = partial(read_splats_or_points, path), path.stem.partition("-")[0]
            yield Shape(path.stem, synset, path.stem in held_out, (path,), load)


def _shapenet_part(root: Path, splats: Path | None) -> Iterator[Shape]:
    """The validation list trains, as in the published protocol."""
    with reading(root / CATEGORY_LIST, "the categories", ValueError):
        rows = (root / CATEGORY_LIST).read_text("utf-8-sig").strip().splitlines()
        categories = {synset: name for name, synset in (row.rsplit(None, 1) for row in rows)}
    missing = []
    for split in ("train", "val", "test"):
        listing = root / f"train_test_split/shuffled_{split}_file_list.json"
        with reading(listing, "the split", ValueError, TypeError, AttributeError, KeyError):
            names = sorted(entry.split("/")[-2:] for entry in json.loads(listing.read_bytes()))
            entries = [(categories[synset], synset, model) for synset, model in names]
        for category, synset, model in entries:
            name, table = f"{synset}-{model}", root / synset / f"{model}.txt"
            source = splats / f"{name}.ply" if splats else table
            if not (source.is_file() and table.is_file()):
                missing.append(table if source.is_file() else source)
                continue
            load = partial(read_ply if splats else read_splats_or_points, source)
            parts = partial(_labelled_points, table, upright=bool(splats))
            yield Shape(name, category, split == "test", (source, table), load, parts)
    if missing:
        warn(f"{len(missing)} objects are left out, since files such as {missing[0]} are missing")


def _labelled_points(path: Path, upright: bool) -> tuple[Array, Array]:
    """ShapeNet's y points up, and ShapeSplat's z."""
    table = read_table(path)
    x, y, z, labels = *table[:, :3].T, table[:, -1]
    if table.shape[1] < 4 or not (np.isfinite(table).all() and np.isin(labels, range(1000)).all()):
        raise InputError(f"{path}: each row must be x, y, z and, last, its part from 0 to 999")
    return np.stack([x, -z, y] if upright else [x, y, z], 1), labels.astype(np.int64)


def _visible(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith("."))
