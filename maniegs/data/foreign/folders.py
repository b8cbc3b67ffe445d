"""Folders of images, each with a CSV file that has a row for every frame."""

import csv
import re
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from functools import partial
from pathlib import Path

import numpy as np

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError, reading
from maniegs.base.limits import check_limit
from maniegs.data.foreign.recording import (
    IMAGE_FAULTS,
    Images,
    Recording,
    Recordings,
    is_one_channel,
    natural_order,
    read_image,
)

_IMAGES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp", ".npy")

_Columns = dict[str, Sequence[str]]


def tables_in(root: Path) -> list[Path]:
    """The CSV files of a folder that is one episode, or of each folder in it."""
    # A folder with one series of images is more likely a camera's than an episode's.
    for folder, least in (("[!.]*/", 2), ("", 1), ("[!.]*/", 1)):
        found = root.glob(f"{folder}[!.]*.[cC][sS][vV]")
        if tables := [path for path in found if len(_image_series(path.parent)) >= least]:
            return sorted(tables, key=lambda path: natural_order(str(path)))
    return []


def read_recordings(root: Path) -> Recordings:
    recordings: Recordings = {}
    for table in (tables := tables_in(root)):
        if len(beside := [other.name for other in tables if other.parent == table.parent]) > 1:
            raise InputError(
                f"{table.parent}: has {' and '.join(beside)}; join them into one table"
            )
        columns, name = _read_table(table), table.resolve().parent.name
        episodes = np.array(columns.get("episode") or columns.get("episode_index") or [])
        if len(set(episodes)) < 2:
            recordings[name] = partial(_read, table, str(table), None)
            continue
        for episode in dict.fromkeys(episodes):
            source, rows = f"{table}, episode {episode}", np.flatnonzero(episodes == episode)
            recordings[f"{name}_{episode}"] = partial(_read, table, source, rows)
    return recordings


def _read(table: Path, source: str, rows: Array | None) -> Recording:
    """The recording in `rows` of the table, or in all."""
    columns = _read_table(table)
    count = len(next(iter(columns.values())))
    rows = np.arange(count) if rows is None else rows
    check_limit(source, len(rows), "frames")
    named = {
        name: [table.parent / cell.replace("\\", "/") for cell in cells]
        for name, cells in columns.items()
        if cells[int(rows[0])].lower().endswith(_IMAGES)
    }
    images = {}
    for name, paths in (named or _image_series(table.parent)).items():
        first = _read_file(paths[rows[0] if len(paths) == count else 0])
        read = partial(_read_frame, f"{table.parent}: {name}", paths, count, rows)
        images[name] = Images(read, is_one_channel(first.shape) and first.itemsize > 1)
    parsed = {
        name: np.array([_number(cells[row]) for row in rows.tolist()])
        for name, cells in columns.items()
    }
    numbers = {
        name: values[:, None] for name, values in parsed.items() if np.isfinite(values).any()
    }
    sentences = columns.get("instruction")
    return Recording(
        source, len(rows), numbers, images, sentences[int(rows[0])] if sentences else ""
    )


def _read_table(path: Path) -> _Columns:
    with reading(path, "the table", csv.Error, UnicodeError):
        lines = path.read_text("utf-8-sig").splitlines(keepends=True)
        delimiter = max(",;\t", key="".join(lines[:1]).count)
        rows = [[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=delimiter)]
    header, *rows = [row for row in rows if any(row)] or [[]]
    if not rows or np.isfinite(_number(header[0])):
        raise InputError(f"{path}: needs a row of column names, and then a row for each frame")
    if twice := [name for name in header if name and header.count(name) > 1]:
        raise InputError(f"{path}: has two columns named '{twice[0]}'")
    for frame, row in enumerate(rows):
        if len(row) != len(header):
            raise InputError(f"{path}: frame {frame} has {len(row)} cells, and not {len(header)}")
    return dict(zip(header, zip(*rows, strict=True), strict=True))


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))  # a table with semicolons has decimal commas
    except ValueError:
        return np.nan


def _image_series(folder: Path) -> dict[str, list[Path]]:
    """Images whose names differ only in a number, in its order, by a name such as rgb/*.png."""
    series = defaultdict(list)
    for path in folder.rglob("[!.]*"):
        numbers = list(re.finditer(r"[0-9]+(\.[0-9]+)?", path.stem))
        if numbers and path.suffix.lower() in _IMAGES:
            number = max(reversed(numbers), key=lambda found: len(found[0]))
            pattern = path.with_name(f"{path.name[: number.start()]}*{path.name[number.end() :]}")
            series[pattern.relative_to(folder).as_posix()].append((Decimal(number[0]), path))
    return {
        name: [path for _, path in sorted(found)]
        for name, found in sorted(series.items())
        if len(found) > 1
    }


def _read_frame(source: str, paths: list[Path], count: int, rows: Array, frame: int) -> Array:
    if len(paths) != count:
        raise InputError(
            f"{source} has {len(paths)} images for the table's {count} rows. Keep one for each "
            "row, or name each row's file in a column"
        )
    return _read_file(paths[rows[frame]])


def _read_file(path: Path) -> Array:
    with reading(path, "the image", *IMAGE_FAULTS):
        if path.suffix.lower() != ".npy":
            return read_image(path, path)
        stored = np.load(path, mmap_mode="r")
        check_limit(path, stored.nbytes, "bytes in one array")
        return np.array(stored)
