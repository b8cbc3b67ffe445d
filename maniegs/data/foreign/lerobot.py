"""LeRobotDataset v2.1 and v3.0, read without LeRobot."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from io import BytesIO
from itertools import islice, repeat
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError, reading
from maniegs.base.limits import check_limit
from maniegs.data.foreign.recording import (
    IMAGE_FAULTS,
    MOST_NUMBERS,
    Images,
    Recording,
    Recordings,
    is_one_channel,
    read_image,
)
from maniegs.data.foreign.series import Series
from maniegs.data.foreign.video import read_video_frame

_FAULTS = (pa.ArrowException, AttributeError, IndexError, KeyError, TypeError, ValueError)
_BOOKKEEPING = ("index", "episode_index", "frame_index", "task_index")


def read_recordings(root: Path) -> Recordings:
    with reading(path := root / "meta/info.json", "LeRobot's description", *_FAULTS):
        info = json.loads(path.read_text("utf-8-sig"))
        if not (version := info["codebase_version"]).startswith(("v2.", "v3.")):
            raise InputError(f"{path}: is of LeRobot {version}; v2.1 and v3.0 can be read")
    files: dict[int, dict[Path, Array]] = {}  # the rows of each episode, by the file that has them
    for path in sorted(root.glob("data/**/[!.]*.parquet")):
        with reading(path, "the table", *_FAULTS):
            owners = pq.read_table(path, columns=["episode_index"])[0].to_numpy()
            order = np.argsort(owners, kind="stable")
            for rows in np.split(order, 1 + np.flatnonzero(np.diff(owners[order]))):
                if len(rows):
                    files.setdefault(int(owners[rows[0]]), {})[path] = rows
    with reading(root / "meta", "the lists of tasks and episodes", *_FAULTS):
        episodes = {row["episode_index"]: row for row in _listed(root, "episodes")}
        # In v3.0 the sentence is the table's index, whose name depends on who wrote it.
        tasks = {
            row["task_index"]: row.get("task", row.get("__index_level_0__", ""))
            for row in _listed(root, "tasks")
        }
    dataset = _Dataset(root, info, tasks, episodes, files)
    return {f"episode_{n:06}": partial(dataset.read, n) for n in sorted({*files, *episodes})}


def _listed(root: Path, name: str) -> list[dict[str, Any]]:
    if (lines := root / f"meta/{name}.jsonl").exists():
        return [
            json.loads(line) for line in lines.read_text("utf-8-sig").split("\n") if line.strip()
        ]
    tables = [*root.glob(f"meta/{name}.parquet"), *root.glob(f"meta/{name}/**/[!.]*.parquet")]
    return [row for path in tables for row in pq.read_table(path).to_pylist()]


@dataclass(frozen=True, eq=False)
class _Dataset:
    root: Path
    info: Mapping[str, Any]
    tasks: Mapping[int, str]
    episodes: Mapping[int, Mapping[str, Any]]
    files: Mapping[int, Mapping[Path, Array]]
    _tables: dict[Path, pa.Table] = field(default_factory=dict)  # of the latest episode's files

    def read(self, index: int) -> Recording:
        source = f"{self.root}, episode {index}"
        if index not in self.files:
            raise InputError(f"{source}: is listed in meta/, but no file in data/ holds its rows")
        with reading(source, "the episode", *_FAULTS):
            features = self.info["features"]
            pictures = [key for key, feature in features.items() if _is_image(feature)]
            table = self._rows(index, pictures)
            check_limit(source, len(table), "frames")
            # Its times are made from the frames' numbers and the rate, and were never measured.
            frames, times = (table[key].to_numpy() for key in ("frame_index", "timestamp"))
            frames = frames.astype(float)
            numbers = {
                key: Series(values, frames, _labels(features.get(key, {}).get("names")))
                for key in table.column_names
                if key not in _BOOKKEEPING and (values := _as_numbers(table[key])) is not None
            }
            tasks = table.sort_by("frame_index")["task_index"].unique().to_pylist()
            return Recording(
                source=source,
                numbers=numbers,
                images={key: self._images(source, index, key, frames, times) for key in pictures},
                instruction=", then ".join(self.tasks.get(task) or "" for task in tasks),
                fps=float(self.info["fps"]),
            )

    def _rows(self, index: int, pictures: list[str]) -> pa.Table:
        """In v3.0 many episodes share a file, which is read once."""
        for path in self._tables.keys() - self.files[index].keys():
            del self._tables[path]
        for path in self.files[index].keys() - self._tables.keys():
            keys = [key for key in pq.read_schema(path).names if key not in pictures]
            self._tables[path] = pq.read_table(path, columns=keys)
        own = self.files[index].items()
        return pa.concat_tables(self._tables[path].take(rows) for path, rows in own)

    def _images(self, source: str, index: int, key: str, frames: Array, times: Array) -> Images:
        feature = self.info["features"][key]
        notes = (feature.get("video_info") or {}) | (feature.get("info") or {})
        flagged = bool(notes.get("is_depth_map") or notes.get("video.is_depth_map"))
        # LeRobot calls all integers millimetres, and does not align a RealSense's depth.
        in_metres = notes.get("depth_unit") == "m"
        told = {"depth_unit": "m" if in_metres else None, "colour": None}
        if feature["dtype"] == "video":
            read = partial(self._from_video, source, index, key, times, notes if flagged else None)
            return Images(read, frames, flagged, 1 if in_metres else 0.001, told=told)
        cells: list[tuple[_Column, int]] = []
        for path, rows in self.files[index].items():
            cells += zip(repeat(_Column(path, key)), rows.tolist())
        is_depth = flagged or (is_one_channel(feature["shape"]) and feature["dtype"] != "uint8")
        return Images(partial(self._from_table, source, key, cells), frames, is_depth, told=told)

    def _from_table(
        self, source: str, key: str, cells: list[tuple["_Column", int]], frame: int
    ) -> Array:
        with reading(source, f"frame {frame} of {key}", *_FAULTS, *IMAGE_FAULTS):
            feature, (column, row) = self.info["features"][key], cells[frame]
            cell = pa.chunked_array([column.cell(row)])
            if feature["dtype"] != "image":
                return np.asarray(_as_numbers(cell)).reshape(feature["shape"])
            image = cell[0].as_py()
            file = BytesIO(image["bytes"]) if image["bytes"] else self.root / image["path"]
            return read_image(source, file)

    def _from_video(
        self, source: str, index: int, key: str, times: Array, coding: Any, frame: int
    ) -> Array:
        with reading(source, f"where its video {key} lies", *_FAULTS):
            chunk, file, start = index // self.info.get("chunks_size", 1000), 0, 0.0
            names = [f"videos/{key}/{n}" for n in ("chunk_index", "file_index", "from_timestamp")]
            # In v3.0, episodes share a file. A dataset that was cut down to one may not say where.
            shared = self.info["codebase_version"].startswith("v3.") and len(self.files) > 1
            if shared or names[0] in self.episodes.get(index, ()):
                chunk, file, start = (self.episodes[index][name] for name in names)
            places = {"chunk_index": chunk, "episode_chunk": chunk, "episode_index": index}
            places |= {"file_index": file, "episode_file": file, "video_key": key}
            path = self.root / self.info["video_path"].format_map(places)
        return read_video_frame(path, start + float(times[frame]), self.info["fps"], coding)


class _Column:
    """Images in a Parquet file, one at a time. Within a group of rows, it reads only forwards."""

    def __init__(self, path: Path, key: str) -> None:
        self._path, self._key = path, key
        self._cells: Iterator[pa.RecordBatch] = iter(())
        self._next = self._end = 0

    def cell(self, row: int) -> pa.Array:
        if not self._next <= row < self._end:
            file = pq.ParquetFile(self._path, buffer_size=2**20, pre_buffer=False)
            sizes = [file.metadata.row_group(n).num_rows for n in range(file.num_row_groups)]
            starts = np.cumsum([0, *sizes])
            group = int(np.searchsorted(starts, row, "right")) - 1
            self._cells = file.iter_batches(1, [group], [self._key], use_threads=False)
            self._next, self._end = starts[group : group + 2].tolist()
        skipped, self._next = row - self._next, row + 1
        return next(islice(self._cells, skipped, None))[0]


def _is_image(feature: Mapping[str, Any]) -> bool:
    shape = feature.get("shape") or ()
    is_array = sum(side > 4 for side in shape) == 2 and prod(shape) > MOST_NUMBERS
    return feature["dtype"] in ("image", "video") or is_array


def _as_numbers(column: pa.ChunkedArray) -> Array | None:
    """[T, n], however the rows are nested; None for text and for rows of different lengths."""
    values = column.combine_chunks()
    values = values.storage if isinstance(values, pa.ExtensionArray) else values
    while hasattr(values.type, "value_field"):
        values = values.flatten()
    array = values.to_numpy(zero_copy_only=False)
    is_even = array.dtype.kind in "biuf" and array.size and not array.size % len(column)
    return array.reshape(len(column), -1) if is_even else None


def _labels(names: Any) -> list[str]:
    """They are stored as a list, or as lists by group."""
    if isinstance(names, dict):
        return [label for group in names.values() for label in _labels(group)]
    return [str(name) for name in names] if isinstance(names, list) else []
