"""What is installed of CoppeliaSim, PyRep and RLBench, read from their files: none is imported."""

import hashlib
import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

from envs.rlbench.protocol import SENSORS
from maniegs.base.diagnosis import Finding
from maniegs.base.errors import InputError, unknown_name

_LIBRARY = "libcoppeliaSim.so"
GUIDE = "docs/simulators.md"
# PyRep's build writes into CoppeliaSim's folder, and a cached wheel would skip the build.
_INSTALL = f"`pip install --no-cache-dir -r docker/rlbench-requirements.txt`, as {GUIDE} shows"


def findings() -> Iterator[Finding]:
    if sys.platform != "linux":
        yield Finding("problem", "system", "PyRep runs only on Linux; use the Docker image")
    yield from (_coppeliasim(), _pyrep(), _rlbench(), _screen())


def check_installation() -> None:
    for finding in findings():
        if finding.verdict == "problem":
            raise InputError(f"{finding.subject}: {finding.text}")


def check_names(tasks: Sequence[str], cameras: Sequence[str]) -> None:
    package = _package("rlbench") or Path()
    known = [path.stem for path in package.glob("tasks/[!_]*.py")]
    for task in tasks:
        if task not in known:
            raise unknown_name("RLBench task", task, known)
    if missing := [task for task in tasks if not (package / f"task_ttms/{task}.ttm").is_file()]:
        raise InputError(
            f"{package / 'task_ttms'}: lacks the models of {', '.join(missing)}. "
            "Install RLBench again, or name the other tasks with --tasks"
        )
    for camera in cameras:
        if camera not in SENSORS:
            raise unknown_name("RLBench camera", camera, SENSORS)


def simulator_variables() -> dict[str, str]:
    """Set for the simulator's process alone, so that its libraries never meet torch's."""
    root = str(_root())
    return {
        "COPPELIASIM_ROOT": root,
        "LD_LIBRARY_PATH": os.pathsep.join(filter(None, [root, os.environ.get("LD_LIBRARY_PATH")])),
        "QT_PLUGIN_PATH": root,
        "QT_QPA_PLATFORM_PLUGIN_PATH": root,
        "QT_QPA_PLATFORM": "xcb",
    }


def versions() -> dict[str, str | None]:
    return {name: _version(name) for name in ("pyrep", "rlbench")}


def digests() -> dict[str, str]:
    """These tell builds apart: every variant of RLBench calls itself 1.2.0."""
    package = _package("rlbench") or Path()
    return {
        "coppeliasim": _digest([_root() / _LIBRARY]),
        "rlbench": _digest(sorted([*package.rglob("*.py"), *package.glob("*.ttt")])),
    }


def wrong_version(number: int) -> str | None:
    """What to say of a CoppeliaSim version such as 40100, if PyRep cannot use it."""
    if number // 100 == 401:
        return None
    version = f"{number // 10000}.{number // 100 % 100}"
    return f"{_root()} holds version {version}, and PyRep needs 4.1. {GUIDE} links to it"


def _coppeliasim() -> Finding:
    subject = "CoppeliaSim"
    if not os.environ.get("COPPELIASIM_ROOT"):
        cure = f"COPPELIASIM_ROOT is not set. Point it at CoppeliaSim 4.1, as {GUIDE} shows"
        return Finding("problem", subject, cure)
    if not (_root() / _LIBRARY).is_file():
        cure = f"{_root()} holds no {_LIBRARY}. Point COPPELIASIM_ROOT at the unpacked archive"
        return Finding("problem", subject, cure)
    if (number := _stated_version()) and (problem := wrong_version(number)):
        return Finding("problem", subject, problem)
    # PyRep's build makes this link with an absolute path, and fails on one that is broken.
    if (link := _root() / f"{_LIBRARY}.1").is_symlink() and not link.exists():
        cure = f"has been moved. Run `ln -sf {_LIBRARY} {shlex.quote(str(link))}`"
        return Finding("problem", subject, cure)
    return Finding("ok", subject, str(_root()))


def _stated_version() -> int | None:
    """From its headers or its folder's name: another version would crash before it could say."""
    for header in _root().glob("programming/include/**/simConst.h"):
        if stated := re.search(rb"SIM_PROGRAM_VERSION_NB\s+(\d+)", header.read_bytes()):
            return int(stated[1])
    named = re.search(r"V(\d+)_(\d+)_\d+", _root().name)
    return int(named[1]) * 10000 + int(named[2]) * 100 if named else None


def _pyrep() -> Finding:
    if (package := _package("pyrep")) is None:
        return Finding("problem", "PyRep", f"is not installed. Run {_INSTALL}")
    if not (package / "backend").is_dir():
        cure = f"{package} is PyPI's unrelated pyrep. Run `pip uninstall pyrep`, then {_INSTALL}"
        return Finding("problem", "PyRep", cure)
    if (_root() / _LIBRARY).is_file() and not (_root() / "simAddOnScript_PyRep.lua").is_file():
        cure = f"was not installed for {_root()}. Run `pip uninstall pyrep`, then {_INSTALL}"
        return Finding("problem", "PyRep", cure)
    return Finding("ok", "PyRep", f"{_version('pyrep')} in {package}")


def _rlbench() -> Finding:
    if (package := _package("rlbench")) is None:
        return Finding("problem", "RLBench", f"is not installed. Run {_INSTALL}")
    if not (package / "tasks/sweep_to_dustpan_of_size.py").is_file():
        cure = (
            f"{package} is upstream RLBench, not the PerAct fork with the ten tasks. Run {_INSTALL}"
        )
        return Finding("problem", "RLBench", cure)
    if not (package / "action_modes").is_dir():
        cure = f"{package} lacks action_modes: the fork installs only as editable. Run {_INSTALL}"
        return Finding("problem", "RLBench", cure)
    return Finding("ok", "RLBench", f"the PerAct fork, in {package}")


def _screen() -> Finding:
    if display := os.environ.get("DISPLAY"):
        return Finding("ok", "screen", f"DISPLAY is {display}; unset it to use a private Xvfb")
    if program := shutil.which("Xvfb"):
        return Finding("ok", "screen", f"no DISPLAY, so {program} is started")
    return Finding("problem", "screen", f"there is no DISPLAY. Install Xvfb, as {GUIDE} shows")


def _root() -> Path:
    return Path(os.environ.get("COPPELIASIM_ROOT", "")).expanduser().resolve()


def _package(name: str) -> Path | None:
    spec = find_spec(name)
    return Path(spec.origin).parent if spec and spec.origin else None


def _version(name: str) -> str | None:
    source = ((_package(name) or Path()) / "__init__.py").read_text(encoding="utf-8")
    stated = re.search(r"__version__ = ['\"](.+?)['\"]", source)
    return stated[1] if stated else None


def _digest(paths: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:16]
