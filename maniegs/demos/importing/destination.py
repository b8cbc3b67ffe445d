"""The folder that a source is imported into, and the record of which files there are its own."""

import json
import os
from collections.abc import Callable, Collection
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path

from maniegs.base.errors import InputError, reading
from maniegs.base.files import check_format, write_json
from maniegs.data.episode_file import SUFFIXES
from maniegs.demos.importing.rig import Rig

_RECORD, _FORMAT, _FORMAT_VERSION = "import.json", "maniegs-import", 2


@dataclass(frozen=True)
class Record:
    """Version 1 noted neither."""

    source: Path | None
    files: list[str] | None


def folder_for(source: Path, out: Path, came_from_it: Callable[[Path], bool]) -> Path:
    """The one that it was imported into before, or else the first free one of NAME, NAME-2, ...

    If a folder's source is unknown or gone, `came_from_it` tells by each episode file.
    """
    name = source.resolve().name if source.is_dir() else source.stem
    if (out / name).resolve().is_relative_to(source.resolve()):
        raise InputError(f"{out / name}: lies within {source}; choose another --out")
    numbered = [path for path in out.glob("*-[0-9]*") if path.name.rpartition("-")[0] == name]
    records = {
        folder: record
        for folder in (out / name, *numbered)
        if episode_files(folder) and (record := read_record(folder))
    }
    for folder, record in records.items():
        if record.source == source.resolve():
            return folder
    for folder, record in records.items():
        is_unknown = record.source is None or not record.source.exists()
        if is_unknown and any(map(came_from_it, episode_files(folder))):
            return folder
    folders = (out / (f"{name}-{number}" if number > 1 else name) for number in count(1))
    return next(folder for folder in folders if not episode_files(folder))


def episode_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() in SUFFIXES)


def read_record(folder: Path) -> Record | None:
    if not (path := folder / _RECORD).exists():
        return None
    with reading(path, "the record of the import", ValueError, KeyError, AttributeError, TypeError):
        stored = json.loads(path.read_text("utf-8"))
        check_format(path, stored, _FORMAT, _FORMAT_VERSION)
        if stored["format_version"] == 1:
            return Record(None, None)
        return Record((folder / stored["source"]).resolve(), list(stored["files"]))


def write_record(folder: Path, source: Path, files: Collection[Path], rig: Rig) -> None:
    """The source is noted from the folder, so that the two can be moved together."""
    place = source.resolve()
    is_near = place.drive == folder.resolve().drive
    content = {
        "format": _FORMAT,
        "format_version": _FORMAT_VERSION,
        "source": os.path.relpath(place, folder.resolve()) if is_near else str(place),
        "files": sorted(path.name for path in files),
        "rig": asdict(rig),
    }
    write_json(folder / _RECORD, content)
