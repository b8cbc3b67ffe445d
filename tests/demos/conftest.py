import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.support.foreign_layouts import FIXTURES, write_folder, write_rig


@pytest.fixture(scope="session")
def logs():
    """The two recordings that the LeRobot fixtures were written from, by column."""
    with np.load(FIXTURES / "frames.npz") as frames:
        return [{key[2:]: frames[key] for key in frames if key[0] == number} for number in "01"]


@pytest.fixture
def lerobot(tmp_path):
    """Unpacks a dataset that LeRobot's own library wrote."""

    def unpack(kind):
        shutil.unpack_archive(FIXTURES / f"{kind}.tar.xz", tmp_path)
        return tmp_path / kind

    return unpack


@pytest.fixture
def run_import(cli):
    def run(source, rig, *options):
        path = write_rig(Path("my_rig.yaml"), rig)
        return cli("import", source, "--rig", path, "--out", "data", *options)

    return run


@pytest.fixture
def folder(tmp_path, logs):
    return write_folder(tmp_path / "mes démos/take1", logs[0])
