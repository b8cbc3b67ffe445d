"""The package as users get it: outside the checkout, with only what its wheel holds."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import torch

from maniegs import Camera, InputError, render
from tests.support.symmetry import gaussians

ROOT = Path(__file__).parents[1]
PACKAGES = ("maniegs", "agents", "envs", "commands", "configs")
SHORT_DEMO = ["demo", "--demos", "1", "--episodes", "1", "train.steps=2", "policy.samplings=1"]
PYTHONS = os.environ.get("MANIEGS_PYTHONS", "").split()


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from a copy, since a build leaves files behind."""
    source = tmp_path_factory.mktemp("source")
    for name in PACKAGES:
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", "run_agent.py"):
        shutil.copy(ROOT / name, source)
    pip = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps"]
    subprocess.run([*pip, "--wheel-dir", source / "dist", source], check=True)
    return next(source.glob("dist/*.whl"))


def test_the_wheel_holds_every_file_of_the_packages(wheel):
    files = (path for name in PACKAGES for path in (ROOT / name).rglob("[!.]*") if path.is_file())
    wanted = {
        path.relative_to(ROOT).as_posix() for path in files if "__pycache__" not in path.parts
    }
    assert wanted | {"run_agent.py"} <= set(zipfile.ZipFile(wheel).namelist())


@pytest.mark.skipif(not PYTHONS, reason="installs torch anew: list interpreters in MANIEGS_PYTHONS")
@pytest.mark.parametrize("python", PYTHONS or [None])
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_runs_in_a_new_environment(wheel, tmp_path, python, source):
    subprocess.run([python, "-m", "venv", tmp_path / "env"], check=True)
    package = wheel if source == "wheel" else f"git+{ROOT.as_uri()}"
    options = {"cwd": tmp_path, "check": True, "env": os.environ | {"PYTHONPATH": ""}}
    subprocess.run([tmp_path / "env/bin/pip", "install", "--quiet", package], **options)
    subprocess.run([tmp_path / "env/bin/maniegs", *SHORT_DEMO], **options)
    assert "open_drawer" in (tmp_path / "runs/demo/report.html").read_text("utf-8")
    shutil.rmtree(tmp_path / "env")  # gigabytes


def test_a_missing_extra_names_the_command_that_installs_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "gsplat", None)
    with pytest.raises(InputError, match=r"pip install 'gsplat>="):
        render(gaussians(2), Camera(torch.eye(3), torch.eye(4), 8, 8), "gsplat")
