"""Which layout a path holds."""

from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType

from maniegs.base.errors import InputError
from maniegs.data.foreign import folders, robomimic
from maniegs.data.foreign.recording import Recordings, natural_order

_LEROBOT, _ROBOMIMIC = "a LeRobot dataset", "an HDF5 file in robomimic's layout"
_BAGS, _FOLDERS = "a ROS bag", "a folder of images with a CSV file"
_BAG_FILES = (".bag", ".mcap", ".db3")


def layout_of(path: Path) -> str | None:
    with suppress(OSError):
        if (path / "meta/info.json").is_file():
            return _LEROBOT
        if robomimic.is_robomimic(path):
            return _ROBOMIMIC
        if folders.episode_folders(path):
            return _FOLDERS
        if _bags_in(path):
            return _BAGS
    return None


def read_recordings(path: Path, time: str | None = None, mask: str | None = None) -> Recordings:
    """`time` and `mask` are the rig's."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if (layout := layout_of(path)) is None:
        raise InputError(
            f"{path}: is neither {_LEROBOT} (with meta/info.json), {_ROBOMIMIC} (with "
            f"data/demo_0), {_BAGS} nor {_FOLDERS}.{_hint(path, 'Import that')}"
        )
    for key, value, owner in (("time", time, _FOLDERS), ("mask", mask, _ROBOMIMIC)):
        if value and layout != owner:
            raise InputError(f"{path}: is {layout}, but the rig's key {key} is for {owner}")
    if layout == _ROBOMIMIC:
        return robomimic.read_recordings(path, mask)
    if layout == _FOLDERS:
        return folders.read_recordings(path, time)
    if layout == _LEROBOT:
        return _reader(path, "lerobot", "'lerobot': pip install pyarrow av").read_recordings(path)
    read = _reader(path, "bags", "'ros': pip install rosbags").read_bag
    recordings: Recordings = {}
    for bag in _bags_in(path):
        name = bag.resolve().name if bag.is_dir() or bag.stem in recordings else bag.stem
        recordings[name] = partial(read, bag)
    return recordings


def import_hint(path: Path) -> str:
    """A sentence for a path that should have held episodes, if it holds another layout."""
    return _hint(path, "Convert it with `maniegs import`")


def _reader(path: Path, name: str, extra: str) -> ModuleType:
    try:
        return import_module(f"{__package__}.{name}")
    except ImportError as fault:
        raise InputError(f"{path}: reading it needs the extra {extra}") from fault


def _bags_in(path: Path) -> list[Path]:
    """It is one, or a folder of them. A ROS 2 bag may be a folder of files."""

    def is_file(place: Path) -> bool:
        return place.suffix.lower() in _BAG_FILES and place.is_file()

    def is_bag(place: Path) -> bool:
        return is_file(place) or (
            (place / "metadata.yaml").is_file() and any(place.glob("[!.]*.[md][cb][a3]*"))
        )

    if is_bag(path):
        return [path]
    # A recorder that was killed leaves its folder without metadata.yaml.
    within = [
        [each] if is_bag(each) else filter(is_file, each.glob("[!.]*"))
        for each in path.glob("[!.]*")
    ]
    return sorted((bag for bags in within for bag in bags), key=lambda bag: natural_order(str(bag)))


def _hint(path: Path, advice: str) -> str:
    for place in (path, *sorted(path.glob("[!.]*"))):
        if layout := layout_of(place):
            return f" {place} is {layout}. {advice}"
    return ""
