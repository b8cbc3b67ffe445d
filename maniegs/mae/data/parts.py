"""ShapeNetPart's labelled points, and the splats of ShapeSplat that go with them."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError, reading
from maniegs.gaussians.ply import read_ply
from maniegs.gaussians.ply_file import MEANS
from maniegs.gaussians.point_table import read_table
from maniegs.gaussians.points import read_splats_or_points
from maniegs.mae.data.folders import files_below, warn_left_out
from maniegs.mae.data.shape import Shape

CATEGORY_LIST = "synsetoffset2category.txt"
_MAP = "split_to_org_gs_map.json"


def shapenet_part(root: Path, splats: Path | None) -> Iterator[Shape]:
    """The validation list trains, as in the published protocol."""
    with reading(root / CATEGORY_LIST, "the categories", ValueError):
        rows = filter(str.strip, (root / CATEGORY_LIST).read_text("utf-8-sig").splitlines())
        categories = {synset: name for name, synset in (row.rsplit(None, 1) for row in rows)}
    splats = splats or (root / "splats" if (root / "splats").is_dir() else None)
    splats_of = _splat_finder(root, splats) if splats else None
    tables = root / "shape_data" if (root / "shape_data").is_dir() else root
    unlabelled, unmatched = [], []
    for split in ("train", "val", "test"):
        listing = root / f"train_test_split/shuffled_{split}_file_list.json"
        with reading(listing, "the split", ValueError, TypeError, AttributeError, KeyError):
            names = sorted(entry.split("/")[-2:] for entry in json.loads(listing.read_bytes()))
            entries = [(categories[synset], synset, model) for synset, model in names]
        for category, synset, model in entries:
            name, table = f"{synset}-{model}", tables / synset / f"{model}.txt"
            source = splats_of(name) if splats_of else table
            if source and not table.is_file():  # ShapeSplat's authors file it with its splats
                renamed = tables / f"{source.stem.replace('-', '/', 1)}.txt"
                table = renamed if renamed.is_file() else table
            if not table.is_file():
                unlabelled.append(table)
            elif source is None:
                unmatched.append(name)
            else:
                load = partial(read_ply if splats else read_splats_or_points, source)
                parts = partial(_labelled_points, table, upright=bool(splats))
                yield Shape(name, category, split == "test", (source, table), load, parts)
    warn_left_out(unlabelled, "is missing")
    warn_left_out(unmatched, f"has no splats in {splats}")


def _splat_finder(root: Path, splats: Path) -> Callable[[str], Path | None]:
    """ShapeSplat files some models under another synset. Its map says which, or else their id."""
    files = files_below(splats)
    by_name = {path.stem: path for path in files if path.suffix.lower() == ".ply"}
    by_model = {name.partition("-")[2]: path for name, path in by_name.items()}
    mapped: dict[str, Path | None] = {}
    maps = [*root.glob(_MAP), *root.glob(f"*/{_MAP}"), *(p for p in files if p.name == _MAP)]
    for path in maps[:1]:
        with reading(path, "the map", ValueError, TypeError, AttributeError):
            pairs = json.loads(path.read_bytes()).items()
            mapped = {name: by_name.get(Path(file).stem) if file else None for name, file in pairs}
    return lambda name: mapped.get(name, by_name.get(name) or by_model.get(name.partition("-")[2]))


def _labelled_points(path: Path, upright: bool) -> tuple[Array, Array]:
    """ShapeNet's y points up, and ShapeSplat's z."""
    table = read_table(path)
    last = (table.dtype.names or MEANS)[-1]
    x, y, z, labels = (table[name] for name in (*MEANS, last))
    if last in MEANS or not (np.isfinite([x, y, z]).all() and np.isin(labels, range(1000)).all()):
        raise InputError(f"{path}: each row must be x, y, z and, last, its part from 0 to 999")
    return np.stack([x, -z, y] if upright else [x, y, z], 1), labels.astype(np.int64)
