import os
import sys
import uuid
from pathlib import Path

import pytest

from tests.support import processes
from tests.support.stand_in import install

REPOSITORY = Path(__file__).parents[3]


@pytest.fixture(autouse=True)
def _nothing_is_left_running(monkeypatch):
    if sys.platform != "linux":
        pytest.skip("RLBench runs only on Linux")
    monkeypatch.setenv(processes.MARK, uuid.uuid4().hex)
    yield
    processes.wait_until(lambda: not processes.marked(), seconds=10)


@pytest.fixture
def stand_in(tmp_path_factory, monkeypatch):
    """Puts the stand-in in RLBench's place, and returns the folder of its packages."""
    folder = tmp_path_factory.mktemp("stand_in")
    monkeypatch.setenv("COPPELIASIM_ROOT", str(install(folder)))
    monkeypatch.setenv("DISPLAY", "unused")
    monkeypatch.syspath_prepend(folder)
    # The stand-in's packages import `tests`, which an installed `maniegs` command cannot find.
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(map(str, [folder, REPOSITORY])))
    return folder


@pytest.fixture(params=["stand-in", "coppeliasim"])
def rlbench(request):
    """Runs a test against the stand-in, and against the real simulator where it is installed."""
    if request.param == "stand-in":
        request.getfixturevalue("stand_in")
    elif not os.environ.get("COPPELIASIM_ROOT"):
        pytest.skip("needs CoppeliaSim: set COPPELIASIM_ROOT")


@pytest.fixture
def fault(stand_in, monkeypatch):
    """Makes the stand-in show a fault so many times, or always."""

    def show(name, times=None):
        (counter := stand_in / "faults").write_text("x" * (times or 0))
        monkeypatch.setenv("STAND_IN_FAULT", f"{name}:{counter}" if times else name)

    return show
