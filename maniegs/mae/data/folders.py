"""Finding a collection's files, however its archives were unpacked."""

import os
from collections.abc import Sequence
from pathlib import Path

from maniegs.base.console import warn


def files_below(root: Path) -> list[Path]:
    """All but hidden ones, in order. Links are followed, each folder once."""
    files, visited = [], {root.resolve()}
    for folder, subfolders, names in os.walk(root, followlinks=True, onerror=_unreadable):
        files += [Path(folder, name) for name in names if not name.startswith(".")]
        visible = sorted(name for name in subfolders if not name.startswith((".", "__MACOSX")))
        targets = {Path(folder, name).resolve(): name for name in reversed(visible)}
        subfolders[:] = sorted(name for target, name in targets.items() if target not in visited)
        visited.update(targets)
    return sorted(files)


def warn_left_out(objects: Sequence[Path | str], why: str) -> None:
    if objects:
        more = f", as are {len(objects) - 1:,} more" if len(objects) > 1 else ""
        warn(f"{objects[0]}: {why}, and is left out{more}")


def _unreadable(fault: OSError) -> None:
    raise fault
