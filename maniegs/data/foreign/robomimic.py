"""One HDF5 file with a group `data/demo_N` for each episode, as robomimic and LIBERO write."""

import json
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import mode
from typing import Any

import h5py
import numpy as np

from maniegs.base.arrays import Array
from maniegs.base.console import say
from maniegs.base.errors import InputError, reading, unknown_name
from maniegs.base.limits import check_limit
from maniegs.data.foreign.recording import (
    MOST_NUMBERS,
    Images,
    Recording,
    Recordings,
    is_one_channel,
    natural_order,
)
from maniegs.data.foreign.series import Series

_FAULTS = (KeyError, TypeError, ValueError, IndexError, RuntimeError)
_HELD_OUT = "valid"
_HALF_PIXEL = np.array([0, 0, 0.5, 0, 0, 0.5, 0, 0, 0])  # it counts from a pixel's corner


def is_robomimic(path: Path) -> bool:
    if not (path.is_file() and h5py.is_hdf5(path)):
        return False
    with suppress(*_FAULTS), h5py.File(path, "r") as file:
        return isinstance(file.get("data"), h5py.Group) and bool(_demos(file))
    return False


def read_recordings(path: Path, mask: str | None) -> Recordings:
    """Those of one of the file's masks, or all that it does not hold out for validation."""
    with reading(path, "the file", *_FAULTS), h5py.File(path, "r") as file:
        names, masks = _demos(file), file.get("mask", {})
        if mask and mask not in masks:
            raise InputError(f"{path}: {unknown_name('mask', mask, masks)}")
        if mask or _HELD_OUT in masks:
            listed = set(masks[mask or _HELD_OUT].asstr()[()])
            names = [name for name in names if (name in listed) == bool(mask)]
            if listed and not mask:
                say(
                    f"{path}: the {len(listed)} demos of mask/{_HELD_OUT} are left out. Import "
                    f"them into another --out, with mask: {_HELD_OUT} in the rig"
                )
        return {name: partial(_read, path, name) for name in names}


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
        numbers, images, times = {}, {}, np.arange(frames, dtype=float)
        for key, column in columns.items():
            if len(column) != frames:  # such as a calibration, which holds for every frame
                if column.size <= MOST_NUMBERS:
                    numbers[key] = Series(column[()].reshape(1, -1))
            elif column.size <= frames * MOST_NUMBERS:
                numbers[key] = Series(column[()].reshape(frames, -1), times)
            elif sum(side > 4 for side in column.shape[1:]) == 2:
                check_limit(source, max(column.shape[1:]), "pixels a side")
                is_depth = is_one_channel(column.shape[1:]) and column.dtype.itemsize > 1
                read = partial(_read_image, path, column.name)
                images[key] = Images(read, times, is_depth, told=_libero(file["data"]))

        unusable = {}
        for camera, info in (_noted(demo, "camera_info") or {}).items():
            lens, pose = (f"camera_info/{camera}/{kind}" for kind in ("intrinsics", "extrinsics"))
            numbers[lens] = Series(np.reshape(info["intrinsics"], (1, 9)) - _HALF_PIXEL)
            told = {"intrinsics": lens, "depth_unit": "m"}
            if "eye_in_hand" in camera:
                unusable[pose] = (
                    f"{pose} is wrong in every file, as robomimic multiplies two poses in the "
                    "wrong order. Take this camera's pose from the model"
                )
            else:
                numbers[pose] = Series(np.reshape(info["extrinsics"], (1, 16)))
                told |= {"pose/values": pose, "pose/format": "matrix", "pose/length_unit": "m"}
                told |= {"axes": "opencv"} | (
                    {} if camera.startswith("robot") else {"mounted_on": "world"}
                )
            if (key := f"obs/{camera}_depth") in images:
                images[key] = replace(images[key], told=told)

        sentence = _noted(demo, "ep_meta", "lang")  # RoboCasa's, and then LIBERO's
        sentence = sentence or _noted(file["data"], "problem_info", "language_instruction")
        fps = _noted(file["data"], "env_args", "env_kwargs", "control_freq")
        instruction = "".join(sentence or "").strip('"')
        command = _command(file["data"]) if "actions" in numbers else {}
        return Recording(
            source, numbers, images, instruction, fps, unusable=unusable, command=command
        )


def _command(data: h5py.Group) -> dict[str, Any]:
    """Of robosuite's usual controller, whose actions from -1 to 1 are changes of pose."""
    keys = "env_args", "env_kwargs", "controller_configs"
    match _noted(data, *keys, "body_parts", "right") or _noted(data, *keys):
        case {"type": "OSC_POSE", "output_max": [metres, _, _, radians, _, _], **rest}:
            if rest.get("control_delta", True) and rest.get("input_type", "delta") == "delta":
                scales = {"delta_metres": metres, "delta_radians": radians}
                fingers = {"fingers": "actions[6]", "closed": 1, "open": -1}
                return {"delta": "actions[0:6]", **scales, **fingers}
    return {}


def _libero(data: h5py.Group) -> dict[str, Any]:
    """It stores the images as the simulator hands them out."""
    if (convention := data.attrs.get("macros_image_convention")) is None:
        return {}
    return {"bottom_row_first": convention == "opengl", "depth_unit": "m", "depth_buffer": None}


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
