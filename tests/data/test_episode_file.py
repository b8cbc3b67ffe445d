import tracemalloc
from dataclasses import replace

import h5py
import numpy as np
import pytest

from maniegs import InputError
from maniegs.data.dataset import read_dataset
from maniegs.data.episode_file import read_episode, write_episode
from tests.support.rlbench_folders import write_rlbench_episode


@pytest.fixture
def episode(tmp_path):
    folder = tmp_path / "task/all_variations/episodes/episode0"
    return read_dataset(write_rlbench_episode(folder, cameras=("front", "wrist")))[0]


@pytest.fixture
def path(episode, tmp_path):
    write_episode(tmp_path / "episode.h5", episode)
    return tmp_path / "episode.h5"


def test_round_trip(episode, path):
    stored = read_episode(path)
    for name in vars(episode).keys() - {"source", "views"}:
        np.testing.assert_equal(getattr(stored, name), getattr(episode, name), name)
    for frame in episode.stops:
        np.testing.assert_equal(*(e.observation(frame, episode.views) for e in (stored, episode)))
    assert stored.fingerprint() == episode.fingerprint()


def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(episode, path, tmp_path):
    before = path.read_bytes()
    next(tmp_path.rglob("wrist_rgb/19.png")).unlink()
    with pytest.raises(InputError, match=r"19\.png"):
        write_episode(path, episode)
    assert path.read_bytes() == before
    assert {file.name for file in tmp_path.iterdir()} == {"task", "episode.h5"}


@pytest.mark.parametrize(
    ("name", "replacement", "message"),
    [
        ("gripper_open", None, "lacks the dataset /gripper_open"),
        ("keyframes", [7, 99], "keyframes must rise within frames 1 to 19"),
        ("gripper_pose", np.zeros((20, 7)), "unit quaternion"),
        ("finger_positions", np.zeros(20), r"finger_positions has shape \[20\]"),
        ("base_pose", np.full(7, np.nan), "not finite"),
        ("instructions", ["x" * 1001], "the limit is 1,000"),
        ("cameras/front/depth", np.ones((4, 32, 32), "u2"), "floating-point metres"),
        ("cameras/front/intrinsics", -np.ones((4, 3, 3)), "focal lengths must be positive"),
    ],
)
def test_a_wrong_dataset_is_named(path, name, replacement, message):
    with h5py.File(path, "r+") as file:
        del file[name]
        if replacement is not None:
            file[name] = replacement
    with pytest.raises(InputError, match=rf"episode\.h5.*{message}"):
        read_episode(path).observation(0, ["front"])


def test_a_newer_version_is_refused(path):
    with h5py.File(path, "r+") as file:
        file.attrs["format_version"] = 99
    with pytest.raises(InputError, match="format version 99 is newer"):
        read_episode(path)


def test_writing_holds_one_image_at_a_time(episode, tmp_path):
    view, noise = episode.views["front"][0](), np.random.default_rng(0).random((128, 128))
    views = {"front": dict.fromkeys(range(60), lambda: view | {"depth": noise})}
    tracemalloc.start()
    write_episode(tmp_path / "long.h5", replace(episode, views=views))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10 * noise.nbytes < (tmp_path / "long.h5").stat().st_size / 5
