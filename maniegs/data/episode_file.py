"""Our episode files: one HDF5 file each, laid out in docs/formats.md."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from io import FileIO
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import quote

import h5py
import numpy as np

from maniegs.base.errors import InputError, reading
from maniegs.base.files import check_format, written_whole
from maniegs.base.limits import check_limit
from maniegs.data.episode import Episode, SceneSeed
from maniegs.data.observation import View, check_view

FORMAT, FORMAT_VERSION = "maniegs-episode", 3
SUFFIXES = (".h5", ".hdf5")
REPLACED = ".replaced"

_STATE = ("base_pose", "gripper_pose", "gripper_open", "finger_positions", "ignore_collisions")
_OPTIONAL = (
    *("joint_positions", "times", "commanded"),
    *("random_state", "commands", "body_poses", "body_images"),
)
_VIEW = ("rgb", "depth", "intrinsics", "camera_to_world")
_FAULTS = (KeyError, TypeError, ValueError, IndexError, AttributeError, RuntimeError, OverflowError)


def write_episode(path: Path, episode: Episode) -> None:
    """It holds one image in memory at a time."""
    if not episode.views:
        raise InputError(f"{path}: an episode needs at least one camera")
    with written_whole(path) as hidden, _Disk(hidden, "w+") as disk, h5py.File(disk, "w") as file:
        file.attrs.update(
            format=FORMAT,
            format_version=FORMAT_VERSION,
            task=_text(path, "the task", episode.task),
            variation=episode.variation,
        )
        if episode.scene is not None:
            file.attrs.update(env=episode.scene.env, seed=episode.scene.seed)
        file["instructions"] = [
            _text(path, "an instruction", each) for each in episode.instructions
        ]
        file["keyframes"] = episode.keyframes
        for name in (*_STATE, *_OPTIONAL):
            if (values := getattr(episode, name)) is not None:
                file.create_dataset(
                    name, data=values, compression="gzip" if values.ndim > 3 else None
                )
        for camera, loaders in episode.views.items():
            # To HDF5, a name such as /camera/color is a path, and a dot is the group itself.
            camera = _text(path, "a camera's name", camera)
            key = quote(camera, safe="") if "/" in camera else "%2E" if camera == "." else camera
            group = file.create_group(f"cameras/{key}")
            if key != camera:
                group.attrs["camera_name"] = camera
            group["frames"] = frames = sorted(loaders)
            for row, frame in enumerate(frames):
                _write_view(f"{episode.source}, frame {frame}", group, row, loaders[frame]())
                disk.check()


def set_aside(path: Path) -> Path:
    """Move an episode file into a folder beside it that no command reads. Returns its new path."""
    (folder := path.parent / REPLACED).mkdir(exist_ok=True)
    places = (folder / f"{path.stem}.{number}{path.suffix}" for number in count(1))
    return path.rename(next(place for place in places if not place.exists()))


def _write_view(source: str, group: h5py.Group, row: int, view: Any) -> None:
    for name in _VIEW:
        values = np.asarray(view[name])
        if not row:
            shape, chunks = (len(group["frames"]), *values.shape), (1, *values.shape)
            dtype = values.dtype if name in ("rgb", "depth") else np.result_type(values, np.float32)
            group.create_dataset(
                name, shape, dtype, chunks=chunks, compression="gzip", fletcher32=True
            )
        if values.shape != (first := group[name].shape[1:]):
            raise InputError(f"{source}: {name} has shape {values.shape}, but {first} at first")
        group[name][row] = values


class _Disk(FileIO):
    """HDF5 cannot close a file on a full disk, so a failure to write is kept from it until then."""

    failure: OSError | None = None

    def write(self, content: Any) -> int:
        rest = whole = memoryview(content).cast("B")
        with self._deferring():
            while rest:
                rest = rest[super().write(rest) :]
        return len(whole)

    def truncate(self, size: int | None = None) -> int:
        with self._deferring():
            super().truncate(size)
        return size or 0

    def check(self) -> None:
        if self.failure:
            raise self.failure

    def __exit__(self, *_: object) -> None:
        self.close()
        self.check()

    @contextmanager
    def _deferring(self) -> Iterator[None]:
        try:
            yield
        except OSError as failure:
            self.failure = self.failure or failure


def read_episode(path: Path) -> Episode:
    """Read an episode's state now, and its images when they are asked for."""
    with reading(path, "the episode", *_FAULTS), h5py.File(path, "r") as file:
        header = {name: _plain(value) for name, value in file.attrs.items()}
        check_format(path, header, FORMAT, FORMAT_VERSION)
        task = str(header["task"])
        views = {
            camera: {
                int(frame): partial(_read_view, path, camera, group.name, row)
                for row, frame in enumerate(_dataset(path, group, "frames")[()])
            }
            for camera, group in _cameras(file["cameras"])
        }
        names = [*_STATE, *(name for name in _OPTIONAL if name in file)]
        arrays: dict[str, Any] = dict.fromkeys(_OPTIONAL)
        arrays |= {name: _dataset(path, file, name)[()] for name in names}
        return Episode(
            source=str(path),
            task=task,
            variation=int(header.get("variation", 0)),
            instructions=list(_dataset(path, file, "instructions").asstr("utf-8")[()]),
            keyframes=[int(frame) for frame in _dataset(path, file, "keyframes")[()]],
            views=views,
            scene=SceneSeed(header["env"], task, int(header["seed"])) if "env" in header else None,
            **arrays,
        )


def _cameras(parent: h5py.Group, prefix: str = "") -> Iterator[tuple[str, h5py.Group]]:
    """Earlier releases wrote a name with slashes as groups within groups."""
    for key, group in parent.items():
        if len(group) and all(isinstance(member, h5py.Group) for member in group.values()):
            yield from _cameras(group, f"{prefix}{key}/")
        else:
            yield _plain(group.attrs.get("camera_name", prefix + key)), group


def _read_view(path: Path, camera: str, group: str, row: int) -> View:
    with reading(path, f"camera '{camera}'", *_FAULTS), h5py.File(path, "r") as file:
        view: Any = {name: _dataset(path, file[group], name)[row] for name in _VIEW}
    check_view(f"{path}, camera '{camera}'", view)
    return view


def _dataset(path: Path, group: h5py.Group, name: str) -> h5py.Dataset:
    """A dataset whose size has been checked, and which has not been read yet."""
    if name not in group:
        raise InputError(f"{path}: lacks the dataset {group.name.rstrip('/')}/{name}")
    dataset = group[name]
    if dataset.ndim == 0:
        raise InputError(f"{path}: {dataset.name} must be a list, not a single value")
    check_limit(path, len(dataset), "frames")
    check_limit(path, max(dataset.shape[1:], default=0), "pixels a side")
    at_once = dataset.nbytes // max(1, len(dataset)) if name in _VIEW else dataset.nbytes
    check_limit(f"{path}, {dataset.name}", at_once, "bytes in one array")
    return dataset


def _text(path: Path, what: str, value: object) -> str:
    """As a plain string. HDF5 takes no NumPy string, no NUL and no lone surrogate."""
    if not isinstance(value, str) or not value.strip() or re.search("[\0\ud800-\udfff]", value):
        raise InputError(f"{path}: {what} must be text, not {value!r:.40}")
    return str(value)


def _plain(attribute: Any) -> Any:
    """Fixed-length strings, as MATLAB and C write them, come back as bytes."""
    return attribute.decode() if isinstance(attribute, bytes) else attribute
