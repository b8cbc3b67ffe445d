"""One HDF5 file with a group `data/demo_N` for each episode, as robomimic and LIBERO write."""

import json
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import mode
from typing import Any

import h5py
import numpy as np

from maniegs.base.arrays import Array
from maniegs.base.errors import reading
from maniegs.base.limits import check_limit
from maniegs.data.foreign.recording import (
    MOST_NUMBERS,
    Images,
    Recording,
    Recordings,
    is_one_channel,
    natural_order,
)

_FAULTS = (KeyError, TypeError, ValueError, IndexError, RuntimeError)


def is_robomimic(path: Path) -> bool:
    if not (path.is_file() and h5py.is_hdf5(path)):
        return False
    with suppress(*_FAULTS), h5py.File(path, "r") as file:
        return isinstance(file.get("data"), h5py.Group) and bool(_demos(file))
    return False


def read_recordings(path: Path) -> Recordings:
    with reading(path, "the file", *_FAULTS), h5py.File(path, "r") as file:
        return {name: partial(_read, path, name) for name in _demos(file)}


def _demos(file: h5py.File) -> list[str]:
    groups = (name for name, item in file["data"].items() if isinstance(item, h5py.Group))
    return sorted(groups, key=natural_order)


def _read(path: Path, name: str) -> Recording:
    source = f"{path}, {name}"
    with reading(source, "the demo", *_FAULTS), h5py.File(path, "r") as file:
        demo, keys = file["data"][name], list[str]()
        demo.visit(keys.append)
        columns = {
            key: column
            for key in keys
            if isinstance(column := demo[key], h5py.Dataset) and not key.startswith("next_obs/")
            if column.ndim and column.size and column.dtype.kind in "biuf"
        }
        frames = mode(len(column) for column in columns.values())
        check_limit(source, frames, "frames")
        numbers, images = {}, {}
        for key, column in columns.items():
            if len(column) != frames:  # such as a calibration, which holds for every frame
                if column.size <= MOST_NUMBERS:
                    numbers[key] = np.tile(column[()].ravel(), (frames, 1))
            elif column.size <= frames * MOST_NUMBERS:
                numbers[key] = column[()].reshape(frames, -1)
            elif sum(side > 4 for side in column.shape[1:]) == 2:
                check_limit(source, max(column.shape[1:]), "pixels a side")
                is_depth = is_one_channel(column.shape[1:]) and column.dtype.itemsize > 1
                images[key] = Images(partial(_read_image, path, column.name), is_depth)
        sentence = _noted(demo, "ep_meta", "lang")  # RoboCasa's, and then LIBERO's
        sentence = sentence or _noted(file["data"], "problem_info", "language_instruction")
        fps = _noted(file["data"], "env_args", "env_kwargs", "control_freq")
        return Recording(source, frames, numbers, images, "".join(sentence or ""), fps)


def _read_image(path: Path, key: str, frame: int) -> Array:
    with reading(path, key, *_FAULTS), h5py.File(path, "r") as file:
        return file[key][frame]


def _noted(group: h5py.Group, attribute: str, *keys: str) -> Any:
    """A value within an attribute that holds JSON, or None."""
    with suppress(KeyError, TypeError, ValueError):
        value = json.loads(group.attrs[attribute])
        for key in keys:
            value = value[key]
        return value
    return None
