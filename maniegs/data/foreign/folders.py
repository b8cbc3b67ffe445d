"""Folders of images, each with one or more tables of the robot's state."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from maniegs.base.arrays import Array
from maniegs.base.console import warn
from maniegs.base.errors import InputError, reading, unknown_name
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
from maniegs.data.foreign.series import Series
from maniegs.data.foreign.stamps import read_stamps, to_seconds
from maniegs.data.foreign.tables import read_table
from maniegs.data.foreign.timed_tables import TimedTable, timed_table

_IMAGES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp", ".npy")
_TABLES = "[!.]*.[cCtT][sS][vV]"
_DATE = (
    "20[0-9][0-9][01][0-9][0-3][0-9][0-9]{6}"  # and the time of day, which is uneven as a number
)
_NUMBER = r"(?<![0-9])[0-9]{10}[_-][0-9]{1,9}(?![0-9])|[0-9]+(\.[0-9]+)?"


@dataclass(frozen=True, eq=False)
class _Files:
    paths: Sequence[Path]  # oldest first
    seconds: Array | None  # if their names are times


@dataclass(frozen=True, eq=False)
class _Folder:
    path: Path
    tables: list[TimedTable]
    series: dict[str, _Files]


def episode_folders(root: Path) -> list[Path]:
    """`root` if it is one episode, or else those of its folders that are."""
    # A folder with one series of images is more likely a camera's than an episode's.
    for pattern, least in (("[!.]*/", 2), ("", 1), ("[!.]*/", 1)):
        found = {table.parent for table in root.glob(pattern + _TABLES)}
        if folders := [folder for folder in found if len(_image_series(folder)) >= least]:
            return sorted(folders, key=lambda path: natural_order(path.name))
    return []


def read_recordings(root: Path, time: str | None) -> Recordings:
    """`time` names the tables' column of times, if it has no usual name."""
    folders, read = episode_folders(root), lru_cache(1)(partial(_read_folder, time=time))
    for other in sorted({*root.glob("[!.]*/")} - {*folders}) if root not in folders else ():
        if any(other.glob(_TABLES)) or _image_series(other):
            warn(f"{other}: is left out, as it lacks a table, or its colour or depth images")
    recordings: Recordings = {}
    for folder in folders:
        try:
            episodes = max((list(table.episodes) for table in read(folder).tables), key=len)
        except InputError:  # it is raised again when this one is read, and spares the others
            episodes = [""]
        for episode in episodes:
            name = folder.resolve().name + (f"_{episode}" if len(episodes) > 1 else "")
            recordings[name] = partial(_recording, partial(read, folder), episode)
    return recordings


def _read_folder(path: Path, time: str | None) -> _Folder:
    tables = [read_table(table) for table in sorted(path.glob(_TABLES))]
    if time and not any(time in table.cells for table in tables):
        raise InputError(f"{path}: time: {unknown_name('column', time, tables[0].cells)}")
    timed = [timed_table(table, time) for table in tables]
    if len(timed) > 1 and (lacking := [each for each in timed if not each.in_seconds]):
        raise InputError(
            f"{path}: has {' and '.join(table.path.name for table in tables)}, but "
            f"{lacking[0].table.path.name} has no column named time to join them by"
        )
    return _Folder(path, timed, _image_series(path))


def _recording(read: Callable[[], _Folder], episode: str) -> Recording:
    folder, first = read(), read().tables[0]
    source = str(first.table.path if len(folder.tables) == 1 else folder.path)
    source += f", episode {episode}" * any(len(each.episodes) > 1 for each in folder.tables)
    # A table without times takes those of images that it has a row for each of.
    stamped = [files.seconds for files in folder.series.values() if files.seconds is not None]
    fitting = (seconds for seconds in stamped if len(seconds) == len(first.times))
    borrowed = None if first.in_seconds else next(fitting, None)

    numbers, images, unusable, sentences = {}, {}, {}, list[str]()
    for timed in folder.tables:
        table, rows = timed.table, timed.rows_of(episode)
        times = timed.times[rows] if borrowed is None else borrowed[timed.places[rows]]
        for name, cells in table.cells.items():
            is_shared = sum(name in other.table.cells for other in folder.tables) > 1
            key = f"{table.path.stem}/{name}" if is_shared else name
            given = rows[filled := cells[rows] != ""]
            if len(given) and cells[given[0]].lower().endswith(_IMAGES):
                paths = [folder.path / cell.replace("\\", "/") for cell in cells[given]]
                images[key] = _images(paths, times[filled])
            elif name == table.column("(language_)?instruction"):
                sentences += [" ".join(cell.split()) for cell in cells[given].tolist()]
            else:
                try:
                    numbers[key] = Series(table.numbers(name, rows)[:, None], times)
                except InputError as failure:
                    unusable[key] = str(failure)
        if timed is first:
            for name, files in folder.series.items():
                try:
                    images[name] = _paired(name, files, timed, rows, times)
                except InputError as failure:
                    unusable[name] = str(failure)
    if named := {key: each for key, each in images.items() if key not in folder.series}:
        images, unusable = named, {k: v for k, v in unusable.items() if k not in folder.series}
    instruction = ", then ".join(dict.fromkeys(sentences))
    if len(set(sentences)) > 1:
        warn(f"{source}: its rows have several sentences, which are read as '{instruction:.200}'")
    in_seconds = first.in_seconds or borrowed is not None
    return Recording(source, numbers, images, instruction, None, in_seconds, unusable)


def _paired(name: str, files: _Files, timed: TimedTable, rows: Array, times: Array) -> Images:
    """By their times if both have the same clock, or else one image to each row."""
    count, seconds = len(files.paths), files.seconds
    if seconds is not None and timed.in_seconds:
        first, last = np.searchsorted(seconds, [times[0] - 1, times[-1] + 1])
        if last > first:
            own = slice(first, last) if len(timed.episodes) > 1 else slice(None)
            return _images(files.paths[own], seconds[own])
    for places in (timed.places, timed.distinct_places):
        if count == places.max() + 1:
            return _images([files.paths[place] for place in places[rows]], times)
    cure = "name the images by their times" if timed.in_seconds else "give it a column named time"
    raise InputError(
        f"{name} has {count} images for the table's {len(timed.times)} rows"
        + (
            f", and their times begin {seconds[0] - times[0]:+.0f} s from its own: another clock"
            if seconds is not None and timed.in_seconds
            else f". Keep one for each row, name each row's file in a column, or {cure}"
        )
    )


def _images(paths: Sequence[Path], times: Array) -> Images:
    first = _read_file(paths[0])
    is_depth = is_one_channel(first.shape) and first.itemsize > 1
    return Images(lambda place: _read_file(paths[place]), times, is_depth)


def _image_series(folder: Path) -> dict[str, _Files]:
    """Images whose names differ only in a number, in its order, by a name such as rgb/*.png."""
    found = defaultdict(list)
    for path in folder.rglob("[!.]*"):
        numbers = list(re.finditer(_NUMBER, path.stem))
        if numbers and path.suffix.lower() in _IMAGES:
            number = max(reversed(numbers), key=lambda each: len(each[0]))
            pattern = path.with_name(f"{path.name[: number.start()]}*{path.name[number.end() :]}")
            found[pattern.relative_to(folder).as_posix()].append((number[0], path))
    series = {}
    for name, files in sorted(found.items()):
        stamps = read_stamps([number for number, _ in files])
        order, stamps = np.argsort(stamps), np.sort(stamps)
        # Small whole numbers count frames, and so does what follows one and the same second.
        is_time = (stamps[-1] > 1e9 or (stamps % 1).any()) and np.ptp(np.floor(stamps))
        is_time = is_time and not re.match(_DATE, files[0][0])
        if len(files) > 1:
            paths = [files[place][1] for place in order]
            series[name] = _Files(paths, to_seconds(stamps) if is_time else None)
    return series


def _read_file(path: Path) -> Array:
    with reading(path, "the image", *IMAGE_FAULTS):
        if path.suffix.lower() != ".npy":
            return read_image(path, path)
        stored = np.load(path, mmap_mode="r")
        check_limit(path, stored.nbytes, "bytes in one array")
        return np.array(stored)
