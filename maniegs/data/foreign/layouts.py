"""Which layout a path holds."""

from contextlib import suppress
from pathlib import Path

from maniegs.base.errors import InputError
from maniegs.data.foreign import folders, robomimic
from maniegs.data.foreign.recording import Recordings

_LEROBOT, _ROBOMIMIC = "a LeRobot dataset", "an HDF5 file in robomimic's layout"
_FOLDERS = "a folder of images with a CSV file"


def layout_of(path: Path) -> str | None:
    with suppress(OSError):
        if (path / "meta/info.json").is_file():
            return _LEROBOT
        if robomimic.is_robomimic(path):
            return _ROBOMIMIC
        if folders.tables_in(path):
            return _FOLDERS
    return None


def read_recordings(path: Path) -> Recordings:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if (layout := layout_of(path)) is None:
        raise InputError(
            f"{path}: is neither {_LEROBOT} (with meta/info.json), {_ROBOMIMIC} (with "
            f"data/demo_0) nor {_FOLDERS}.{_hint(path, 'Import that')}"
        )
    if layout != _LEROBOT:
        return (robomimic if layout == _ROBOMIMIC else folders).read_recordings(path)
    try:
        from maniegs.data.foreign import lerobot
    except ImportError as fault:
        raise InputError(
            f"{path}: reading {layout} needs the extra 'lerobot': pip install pyarrow av"
        ) from fault
    return lerobot.read_recordings(path)


def import_hint(path: Path) -> str:
    """A sentence for a path that should have held episodes, if it holds another layout."""
    return _hint(path, "Convert it with `maniegs import`")


def _hint(path: Path, advice: str) -> str:
    for place in (path, *sorted(path.glob("[!.]*"))):
        if layout := layout_of(place):
            return f" {place} is {layout}. {advice}"
    return ""
