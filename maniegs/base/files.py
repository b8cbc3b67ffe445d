"""What all stored formats share: whole writes, versions, and one writer to a folder."""

import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from maniegs.base.errors import InputError, writing


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Yield a hidden path to write to; it replaces the file at `path` only once it is complete.

    A link is followed and permissions are kept. A device or a pipe is written to directly.
    """
    target = Path(os.path.realpath(path))
    with writing(path), ExitStack() as cleanup:
        if path.exists() and not path.is_file():
            yield path
            return
        partial = target.with_name(f".{target.name}.partial")
        cleanup.callback(partial.unlink, missing_ok=True)
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        with suppress(OSError):  # there is no earlier file, or the disk has no permissions
            shutil.copymode(target, partial)
        partial.replace(target)


def make_way(path: Path, overwrite: bool) -> None:
    """Before the work begins, see that its result can go to `path`."""
    if path.is_dir():
        raise InputError(f"{path}: is a folder; --out must name a file")
    if path.is_file() and not overwrite:
        raise InputError(f"{path}: exists already; choose another --out, or add --overwrite")
    path.parent.mkdir(parents=True, exist_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    with written_whole(path) as partial:
        partial.write_bytes(content)


def write_figure(path: Path, figure: Any) -> None:
    with written_whole(path) as partial:
        figure.savefig(partial, format="png", dpi=100)


def write_text(path: Path, text: str) -> None:
    with written_whole(path) as partial:
        partial.write_text(text, encoding="utf-8")


def write_json(path: Path, content: Mapping[str, Any]) -> None:
    write_text(path, json.dumps(content, indent=2) + "\n")


def check_format(path: Path, header: Mapping[str, Any], name: str, newest: int) -> None:
    """Refuse a file of another kind, or of a version that this release does not know."""
    if header.get("format") != name:
        raise InputError(f"{path}: not a {name} file")
    if (version := int(header["format_version"])) > newest:
        raise InputError(
            f"{path}: format version {version} is newer than this release reads ({newest}); "
            "upgrade ManiEGS"
        )


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Create `folder` and keep other commands out of it."""
    if folder.is_file():
        raise InputError(f"{folder}: is a file; --out must name a folder")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"{folder}: another command is writing to this folder") from None
    with lock:
        yield


def check_unchanged(folder: Path, stored: Mapping[str, Any], wanted: Mapping[str, Any]) -> None:
    """Refuse to resume work in `folder` that was begun under other settings."""
    if changes := list(_differences(stored, wanted)):
        raise InputError(
            f"{folder}: holds a run with other settings ({'; '.join(changes[:4])}). "
            "Repeat its settings to resume it, or choose another --out"
        )


def _differences(stored: Any, wanted: Any, key: str = "") -> Iterator[str]:
    if isinstance(stored, Mapping) and isinstance(wanted, Mapping):
        for name, value in wanted.items():
            yield from _differences(stored.get(name), value, f"{key}.{name}".lstrip("."))
    elif stored != wanted:
        yield f"{key} was {stored!s:.100}, now {wanted!s:.100}"
