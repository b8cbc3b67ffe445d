"""CoppeliaSim starts without a plugin that fails to load, and then gives wrong results."""

import ctypes
import os
from itertools import count, takewhile
from pathlib import Path

from pyrep.backend import sim

from envs.rlbench.installation import GUIDE
from maniegs.base.errors import InputError

# By the start of their names, which are those of their files: libsimExtNAME.so.
_NEEDED = {
    "Dynamics": "simulate physics",
    "Geometric": "detect collisions",
    "OMPL": "plan paths",
    "Reflexxes": "move the arm",
}


def check_plugins() -> None:
    names = takewhile(bool, (sim.lib.simGetModuleName(index, sim.ffi.NULL) for index in count()))
    loaded = [sim.ffi.string(name).decode() for name in names]
    for kind, purpose in _NEEDED.items():
        if not any(name.startswith(kind) for name in loaded):
            raise InputError(f"CoppeliaSim cannot {purpose}: {_why_not(kind)}. See {GUIDE}")


def _why_not(kind: str) -> str:
    root, pattern = Path(os.environ["COPPELIASIM_ROOT"]), f"libsimExt{kind}*.so"
    if (plugin := min(root.glob(pattern), default=None)) is None:
        return f"{root} holds no {pattern}"
    try:
        ctypes.CDLL(str(plugin))
    except OSError as fault:
        return f"{plugin.name} does not load ({fault})"
    return f"{plugin.name} does not start"
