import os
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
import torch
from hypothesis import settings

import run_agent
from agents.config import load_config
from agents.learning.train import train
from agents.learning.world import train_world
from envs.collect import collect
from envs.simulators import find_simulator
from envs.tabletop.tasks import BASIC_TASKS

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MANIEGS_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


@pytest.fixture(scope="session")
def recordings():
    """Real files, which their licences keep out of the repository: see docs/development.md."""
    if not (folder := os.environ.get("MANIEGS_RECORDINGS")):
        pytest.skip("needs real recordings: set MANIEGS_RECORDINGS")
    return Path(folder)


@pytest.fixture(scope="session")
def demos(tmp_path_factory):
    """Two expert episodes of each basic tabletop task. Tests must not change them."""
    folder = tmp_path_factory.mktemp("demos")
    collect(find_simulator("tabletop"), BASIC_TASKS, 2, folder)
    return folder


@pytest.fixture(scope="session")
def tiny_run(demos, tmp_path_factory):
    """A finished run of the tiny preset on `demos`. Tests must not change it."""
    folder = tmp_path_factory.mktemp("tiny")
    train(load_config("tiny"), demos, folder, None, torch.device("cpu"))
    train_world(load_config("tiny"), demos, folder)
    return folder


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Runs the command line in this process, in an empty working folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["maniegs", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as ending:
            run_agent.main()
        return Outcome(ending.value.code, *capsys.readouterr())

    return run
