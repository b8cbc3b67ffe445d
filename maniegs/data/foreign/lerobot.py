"""LeRobotDataset v2.1 and v3.0, read without LeRobot."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from io import BytesIO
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
from maniegs.data.foreign.video import read_video_frame

_FAULTS = (pa.ArrowException, AttributeError, IndexError, KeyError, TypeError, ValueError)
_BOOKKEEPING = ("index", "episode_index", "frame_index", "task_index")


def read_recordings(root: Path) -> Recordings:
    with reading(path := root / "meta/info.json", "LeRobot's description", *_FAULTS):
        info = json.loads(path.read_text("utf-8-sig"))
        if not (version := info["codebase_version"]).startswith(("v2.", "v3.")):
            raise InputError(f"{path}: is of LeRobot {version}; v2.1 and v3.0 can be read")
    files: dict[int, list[Path]] = {}
    for path in sorted(root.glob("data/**/[!.]*.parquet")):
        with reading(path, "the table", *_FAULTS):
            for index in pq.read_table(path, columns=["episode_index"])[0].unique().to_pylist():
                files.setdefault(index, []).append(path)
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


@dataclass(frozen=True)
class _Dataset:
    root: Path
    info: Mapping[str, Any]
    tasks: Mapping[int, str]
    episodes: Mapping[int, Mapping[str, Any]]
    files: Mapping[int, list[Path]]

    def read(self, index: int) -> Recording:
        source = f"{self.root}, episode {index}"
        if index not in self.files:
            raise InputError(f"{source}: is listed in meta/, but no file in data/ holds its rows")
        with reading(source, "the episode", *_FAULTS):
            features = self.info["features"]
            pictures = [key for key, feature in features.items() if _is_image(feature)]
            stored = pq.read_schema(self.files[index][0]).names
            table = self._rows(index, *(key for key in stored if key not in pictures))
            check_limit(source, len(table), "frames")
            columns = {key: _as_numbers(table[key]) for key in table.column_names}
            numbers = {
                key: values
                for key, values in columns.items()
                if values is not None and key not in _BOOKKEEPING
            }
            times = table["timestamp"].to_numpy()
            tasks = [
                self.tasks.get(task) or "" for task in table["task_index"].unique().to_pylist()
            ]
            return Recording(
                source=source,
                frames=len(table),
                numbers=numbers,
                images={key: self._images(source, index, key, times) for key in pictures},
                instruction=", then ".join(tasks),
                fps=float(self.info["fps"]),
                labels={key: _labels(features.get(key, {}).get("names")) for key in numbers},
            )

    def _rows(self, index: int, *keys: str) -> pa.Table:
        columns, own = list({*keys, "frame_index"}), [("episode_index", "=", index)]
        parts = [pq.read_table(path, columns=columns, filters=own) for path in self.files[index]]
        return pa.concat_tables(parts).sort_by("frame_index").select(keys)

    def _images(self, source: str, index: int, key: str, times: Array) -> Images:
        feature = self.info["features"][key]
        notes = (feature.get("video_info") or {}) | (feature.get("info") or {})
        flagged = bool(notes.get("is_depth_map") or notes.get("video.is_depth_map"))
        if feature["dtype"] == "video":
            read = partial(self._from_video, source, index, key, times, notes if flagged else None)
            return Images(read, flagged, "m" if flagged else None)
        column = cache(lambda: self._rows(index, key)[0])
        is_depth = flagged or (is_one_channel(feature["shape"]) and feature["dtype"] != "uint8")
        return Images(
            partial(self._from_table, source, key, column), is_depth, notes.get("depth_unit")
        )

    def _from_table(
        self, source: str, key: str, column: Callable[[], pa.ChunkedArray], frame: int
    ) -> Array:
        with reading(source, f"frame {frame} of {key}", *_FAULTS, *IMAGE_FAULTS):
            feature = self.info["features"][key]
            if feature["dtype"] != "image":
                values = np.asarray(_as_numbers(column().slice(frame, 1)))
                return values.reshape(feature["shape"])
            image = column()[frame].as_py()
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
