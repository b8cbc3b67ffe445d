"""Tensors that are slow to make, kept on disk under a digest of all that they depend on."""

import hashlib
import os
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from pathlib import Path

from filelock import FileLock
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from maniegs.base.errors import reading
from maniegs.base.files import write_bytes

_KEPT_SECONDS = 30 * 24 * 3600


class Cache:
    def __init__(self, fallback: Path) -> None:
        """`fallback` serves a user who has no home to write to, as in a container."""
        root = Path(os.environ.get("MANIEGS_CACHE") or os.path.expanduser("~/.cache/maniegs"))
        existing = next(folder for folder in (root, *root.absolute().parents) if folder.exists())
        self.folder = (root if os.access(existing, os.W_OK) else fallback) / "prepared"
        self.folder.mkdir(parents=True, exist_ok=True)

    def entry(self, inputs: object, make: Callable[[], dict[str, Tensor]]) -> Path:
        """The file of what `make` gives. It is called only for `inputs` with a new `repr`."""
        path = self.folder / f"{hashlib.sha256(repr(inputs).encode()).hexdigest()[:32]}.tensors"
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                tensors = {name: tensor.contiguous().clone() for name, tensor in make().items()}
                write_bytes(path, save(tensors))
            path.touch()
        return path

    def drop_unused(self) -> None:
        with FileLock(self.folder / "dropping.lock"):
            for path in self.folder.glob("*.tensors"):
                if time.time() - path.stat().st_mtime > _KEPT_SECONDS:
                    path.unlink()
                    path.with_suffix(".lock").unlink(missing_ok=True)


def read_entry(path: Path, prefix: str = "") -> dict[str, Tensor]:
    """The tensors whose names begin with `prefix`, by the rest of their names."""
    what = "prepared data, which is safe to delete"
    with reading(path, what, SafetensorError), safe_open(path, "pt") as file:
        names = [name for name in file.keys() if name.startswith(prefix)]  # noqa: SIM118
        return {name.removeprefix(prefix): file.get_tensor(name).clone() for name in names}


class RecentEntries:
    """`read_entry`, keeping the last results in memory up to a number of bytes."""

    def __init__(self, most_bytes: int) -> None:
        self._room = most_bytes
        self._kept: OrderedDict[tuple[Path, str], dict[str, Tensor]] = OrderedDict()

    def read(self, path: Path, prefix: str) -> dict[str, Tensor]:
        if (key := (path, prefix)) in self._kept:
            self._kept.move_to_end(key)
            return self._kept[key]
        tensors = self._kept[key] = read_entry(path, prefix)
        self._room -= sum(tensor.nbytes for tensor in tensors.values())
        while self._room < 0:
            _, oldest = self._kept.popitem(last=False)
            self._room += sum(tensor.nbytes for tensor in oldest.values())
        return tensors


@cache
def code_digest(module: str = __name__) -> str:
    """Changes with any file of `maniegs`, or of the top-level package that `module` is in."""
    digest = hashlib.sha256()
    for package in sorted({"maniegs", module.partition(".")[0]}):
        root = Path(import_module(package).__path__[0])
        for path in sorted(root.rglob("[!.]*")):
            if path.is_file() and path.parent.name != "__pycache__":
                digest.update(path.relative_to(root).as_posix().encode() + path.read_bytes())
    return digest.hexdigest()


def file_stamps(path: Path) -> Iterator[tuple[str, int, int, int]]:
    """What changes when a file at or below `path` is written, without reading any."""
    below = (
        Path(root, name) for root, _, names in os.walk(path, followlinks=True) for name in names
    )
    for file in sorted(filter(Path.is_file, (path, *below))):
        stat = file.stat()
        yield file.name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
