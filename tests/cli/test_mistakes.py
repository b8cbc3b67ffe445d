"""A user's mistake gets one line that names it, and exit code 2."""

import os
import pickle
import shutil

import pytest

from maniegs.training.checkpoint import checkpoints_in
from tests.support.rlbench_folders import write_rlbench_episode


def assert_refused(outcome, *phrases):
    assert (outcome.code, outcome.out) == (2, "")
    (message,) = (line for line in outcome.err.splitlines() if not line.startswith("warning:"))
    for phrase in phrases:
        assert phrase in message


@pytest.fixture
def episode(tmp_path):
    return write_rlbench_episode(tmp_path / "data/task/all_variations/episodes/episode0")


@pytest.fixture(params=["inspect", "train", "score"])
def read_data(request, cli, tiny_run):
    """Runs each command that reads the dataset `data`."""
    start = {"train": ["--config", "tiny", "--data"], "score": [tiny_run, "--data"]}
    return lambda: cli(request.param, *start.get(request.param, []), "data")


def test_a_missing_folder(read_data):
    assert_refused(read_data(), "data: no such folder")


def test_an_empty_folder(read_data, tmp_path):
    (tmp_path / "data").mkdir()
    assert_refused(read_data(), "data: holds no episodes")


@pytest.mark.parametrize("name", ["front_rgb/7.png", "front_depth/19.png", "low_dim_obs.pkl"])
@pytest.mark.parametrize("share", [0, 0.6])
def test_a_truncated_file(read_data, episode, name, share):
    os.truncate(episode / name, int(share * (episode / name).stat().st_size))
    assert_refused(read_data(), name)


def test_a_truncated_episode_file(read_data, demos, tmp_path):
    shutil.copytree(demos / "close_jar", tmp_path / "data")
    os.truncate(tmp_path / "data/episode_0001.h5", 5000)
    assert_refused(read_data(), "episode_0001.h5: cannot read")


@pytest.mark.parametrize("name", ["low_dim_obs", "variation_descriptions", "variation_number"])
def test_a_pickle_that_names_other_classes_is_not_run(read_data, episode, tmp_path, name):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    (episode / f"{name}.pkl").write_bytes(pickle.dumps(MakesAFolder()))
    assert_refused(read_data(), f"{name}.pkl", "mkdir, and only RLBench's records")
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("command", "phrase"),
    [
        ("train train.stepz=5", "Did you mean 'train.steps'"),
        ("train trian.steps=5", "Did you mean 'train'"),
        ("train train.steps=soon", "train.steps"),
        ("train steps", "write key=value"),
        ("train policy.head=vote", "Did you mean 'votes'"),
        ("train --config papr", "Did you mean 'paper'"),
        ("train --config mine.yaml", "mine.yaml: cannot read"),
        ("train --device abacus", "device 'abacus'"),
        ("demo sead=1", "Did you mean 'seed'"),
        ("collect --tasks close_jarr --out out", "Did you mean 'close_jar'"),
        ("collect --env tabeltop --out out", "Did you mean 'tabletop'"),
        ("eval expert --tasks open_drawer,push_button --out out", "Did you mean 'push_buttons'"),
        ("eval expert --split tset --out out", "Did you mean 'test'"),
        ("eval nowhere --out out", "nowhere: no such training folder"),
        ("score . --data .", "holds no checkpoint"),
        ("report nowhere", "nowhere: no such folder"),
    ],
)
def test_a_mistyped_name_is_refused_before_any_work(cli, tmp_path, command, phrase):
    assert_refused(cli(*command.split()), phrase)
    assert not any(tmp_path.iterdir())


def test_a_camera_that_the_data_lacks(cli, episode):
    outcome = cli("train", "--config", "tiny", "--data", "data", "scene.cameras=[wrist]")
    assert_refused(outcome, "camera 'wrist' has no image", "Cameras that have one: front")


def test_a_damaged_checkpoint(cli, demos, tiny_run, tmp_path):
    newest = checkpoints_in(shutil.copytree(tiny_run, tmp_path / "run"))[-1]
    os.truncate(newest, newest.stat().st_size // 2)
    assert_refused(cli("score", "run", "--data", demos), f"{newest.name}: cannot read")
