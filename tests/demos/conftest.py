import shutil

import numpy as np
import pytest

from tests.support.foreign_layouts import FIXTURES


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
