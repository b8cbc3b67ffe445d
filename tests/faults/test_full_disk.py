"""A write that fails half way, as on a full disk, is named, and the command can go on later."""

from contextlib import contextmanager

import pytest
import torch

from maniegs.data.dataset import read_dataset
from maniegs.evaluation.results import read_results
from maniegs.training.checkpoint import read_checkpoint

resource = pytest.importorskip("resource")


@contextmanager
def files_of_at_most(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def assert_stopped_at(outcome, name):
    assert outcome.code == 2
    assert outcome.err.splitlines()[-1].endswith(f"{name}: File too large")


def test_collect(cli, demos, tmp_path):
    command = ["collect", "--tasks", "close_jar", "--out", "data", "--episodes"]
    cli(*command, 1)
    with files_of_at_most(5000):
        assert_stopped_at(cli(*command, 2), "episode_0001.h5")
    assert [path.name for path in (tmp_path / "data/close_jar").iterdir()] == ["episode_0000.h5"]
    assert cli(*command, 2).code == 0
    ours, theirs = (read_dataset(root / "close_jar")[1] for root in (tmp_path / "data", demos))
    assert (ours.gripper_pose == theirs.gripper_pose).all()


def test_train(cli, demos, tiny_run, tmp_path):
    command = ["train", "--config", "tiny", "--device", "cpu", "--data", demos, "--out", "run"]
    with files_of_at_most(100_000):
        assert_stopped_at(cli(*command), "step-000005.safetensors")
    assert not list((tmp_path / "run").glob("*safetensors*"))
    assert cli(*command).code == 0
    weights = (read_checkpoint(run).weights for run in (tmp_path / "run", tiny_run))
    torch.testing.assert_close(*weights, atol=0, rtol=0)


def test_eval(cli, tmp_path):
    command = ["eval", "expert", "--tasks", "open_drawer", "--episodes", 6, "--out"]
    with files_of_at_most(1100):
        assert_stopped_at(cli(*command, "cut"), "episodes.jsonl")
    assert 0 < len(read_results(tmp_path / "cut").episodes) < 6
    assert cli(*command, "cut").code == cli(*command, "whole").code == 0
    assert read_results(tmp_path / "cut").episodes == read_results(tmp_path / "whole").episodes
