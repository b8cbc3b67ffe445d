"""Finding the objects of ShapeSplat, ModelNet, ShapeNetPart and arrays of points."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from maniegs.base.console import say
from maniegs.base.errors import InputError, reading
from maniegs.gaussians.points import (
    SUFFIXES,
    gaussians_from_points,
    read_splats_or_points,
)
from maniegs.mae.data.folders import files_below, warn_left_out
from maniegs.mae.data.parts import CATEGORY_LIST, shapenet_part
from maniegs.mae.data.shape import Shape


def read_collection(
    data: Path, splats: Path | None = None, lists: str | None = None
) -> list[Shape]:
    """`splats` is the ShapeSplat folder for ShapeNetPart's labels. `lists` names ModelNet's."""
    for path in (data, splats):
        if path and not path.exists():
            raise InputError(f"{path}: no such file or folder")
    has_parts = (data / CATEGORY_LIST).exists()
    if splats and not has_parts:
        raise InputError(f"{data}: has no {CATEGORY_LIST}, and --splats is only for ShapeNetPart")
    if lists and (has_parts or data.is_file()):
        raise InputError(f"{data}: is no folder of ModelNet, which --lists is for")
    if data.is_file():
        shapes = list(_arrays(data))
    elif has_parts:
        shapes = list(shapenet_part(data, splats))
    else:
        shapes = _folder(data, lists)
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


def _folder(root: Path, lists: str | None) -> list[Shape]:
    files = files_below(root)
    shapes = list(_by_class(root, files))
    if prefix := _chosen_lists(root, files, lists, needed=not shapes):
        return list(_listed(prefix, shapes or [_shape(p.stem, "", False, p) for p in files]))
    shapes = shapes or list(_shapesplat(root, files))
    distinct = {(s.category, s.name, s.is_test): s for s in reversed(shapes)}
    repeats = [s.files[0] for s in shapes if distinct[s.category, s.name, s.is_test] is not s]
    warn_left_out(repeats, "repeats an object of another folder")

    folders, categories = {s.files[0].parent for s in shapes}, {s.category for s in shapes}
    strays = [p for p in files if p.suffix.lower() == ".ply" and p.parent not in folders]
    warn_left_out(strays, "is neither in CLASS/train or CLASS/test, nor named SYNSET-MODEL.ply")
    archives = [p for p in files if p.suffix.lower() == ".zip"]
    packed = [p for p in archives if re.sub(r"_\d+$", "", p.stem) not in categories]
    warn_left_out(packed, "seems not to be unpacked")
    return [s for s in shapes if distinct[s.category, s.name, s.is_test] is s]


def _shape(name: str, category: str, is_test: bool, path: Path) -> Shape:
    return Shape(name, category, is_test, (path,), partial(read_splats_or_points, path))


def _by_class(root: Path, files: list[Path]) -> Iterator[Shape]:
    folders = {root / up for path in files for up in path.relative_to(root).parents[:-2]}
    empty = []
    for split in ("train", "test"):
        for folder in sorted(each for each in folders if each.name.lower() == split):
            for entry in sorted(folder.glob("[!.]*")):
                if path := _file_of(entry):
                    yield _shape(entry.name, folder.parent.name, split == "test", path)
                else:
                    empty.append(entry)
    warn_left_out(empty, "holds no splats or points")


def _file_of(entry: Path) -> Path | None:
    """The file itself, or a folder's `point_cloud.ply`, or its only PLY file."""
    if not entry.is_dir():
        return entry if entry.suffix.lower() in SUFFIXES and entry.is_file() else None
    own = [*entry.glob("point_cloud.ply")] or [*entry.glob("[!.]*.ply")]
    # A trainer leaves the points that it started from, and keeps its result in a subfolder.
    return own[0] if len(own) == 1 and own[0].name != "input.ply" else None


def _chosen_lists(root: Path, files: list[Path], name: str | None, needed: bool) -> Path | None:
    """The path of a pair of ModelNet's lists, less its `_train.txt` or `_test.txt`."""
    found = {
        match[1].lower(): path.with_name(match[1])
        for path in files
        if (match := re.fullmatch(r"(modelnet\d+)_train\.txt", path.name, re.IGNORECASE))
    }
    if name is not None:
        prefix = re.sub(r"_(train|test|shape_names)\.txt$", "", name)
        if prefix.lower() not in found and Path(prefix).name == name:
            raise InputError(f"{root}: holds no {name}_train.txt; give --lists that file's path")
        return found.get(prefix.lower(), Path(prefix))
    if len(found) > 1:
        choices = " or ".join(f"--lists {each}" for each in sorted(found))
        if needed:
            raise InputError(f"{root}: holds several lists of objects; add {choices}")
        say(f"Taking every object in {root}. To take one list's, add {choices}")
        return None
    return next(iter(found.values()), None)


def _listed(prefix: Path, shapes: list[Shape]) -> Iterator[Shape]:
    """The lists decide the split, and a name such as night_stand_0001 the class."""
    say(f"Taking the objects of {prefix}_train.txt and {prefix.name}_test.txt")
    readable = (shape for shape in shapes if shape.files[0].suffix.lower() in SUFFIXES)
    by_name, missing = {Path(shape.name).stem: shape for shape in readable}, []
    for split in ("train", "test"):
        for name in _names_in(Path(f"{prefix}_{split}.txt")):
            if shape := by_name.get(name):
                yield replace(shape, category=name.rpartition("_")[0], is_test=split == "test")
            else:
                missing.append(name)
    warn_left_out(missing, "is listed but has no file")


def _shapesplat(root: Path, files: list[Path]) -> Iterator[Shape]:
    """Its authors also list the test objects for training. Here they only test."""
    held_out = {name for path in files if path.name == "test.txt" for name in _names_in(path)}
    for path in sorted(files, key=lambda path: path.name):
        if path.suffix.lower() == ".ply" and (path.parent == root or re.match(r"\d+-", path.name)):
            yield _shape(path.stem, path.stem.partition("-")[0], path.stem in held_out, path)


def _names_in(listing: Path) -> list[str]:
    with reading(listing, "the list", ValueError):
        names = listing.read_text("utf-8-sig").replace("\\", "/").split()
    return list(dict.fromkeys(Path(name).stem for name in names))
