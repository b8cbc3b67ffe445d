"""`train` with --processes and under torchrun, beside one process at the same batch size."""

import shutil
import subprocess
import sys

import pytest
import torch

import run_agent
from agents.config import load_config
from agents.learning.shares import process_count
from maniegs.training.checkpoint import checkpoints_in, read_checkpoint
from maniegs.training.processes import using_threads

SETTINGS = ["train.steps=6", "train.checkpoint_every=3", "loss.future_after=1"]


def arguments(demos, run, *more):
    options = ["--config", "tiny", "--device", "cpu", "--data", demos, "--out", run]
    return ["train", *options, *SETTINGS, *more]


def in_two_processes(*command):
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    local = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    return subprocess.run(
        [*torchrun, *local, run_agent.__file__, *command], capture_output=True, text=True
    )


def distance(first, second):
    ours, theirs = (read_checkpoint(run).weights for run in (first, second))
    return torch.cat([(ours[name] - theirs[name]).flatten() for name in ours]).norm()


@pytest.fixture(scope="module")
def shared(demos, tmp_path_factory):
    run = tmp_path_factory.mktemp("shared")
    outcome = in_two_processes(*arguments(demos, run, "--val", demos / "open_drawer"))
    assert outcome.returncode == 0, outcome.stderr
    assert outcome.stderr.count("The checkpoint is") == 1
    return run


def test_two_processes_reach_the_weights_of_one(cli, demos, shared, tmp_path):
    assert cli(*arguments(demos, tmp_path / "alone")).code == 0
    halfway, _ = checkpoints_in(shared)
    assert distance(shared, tmp_path / "alone") < 0.01 * distance(shared, halfway)
    assert len(list((shared / "tensorboard").iterdir())) == 1


def test_one_process_resumes_the_run_of_two(cli, demos, shared, tmp_path):
    halfway, _ = checkpoints_in(shared)
    shutil.copy(halfway, tmp_path)
    assert "Resuming" in cli(*arguments(demos, tmp_path)).err
    assert distance(shared, tmp_path) < 0.01 * distance(shared, halfway)


def test_its_own_do_as_torchrun_and_resume_exactly(cli, demos, shared, tmp_path, monkeypatch):
    monkeypatch.setenv("MANIEGS_CACHE", str(tmp_path))
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    assert cli(*arguments(demos, whole, "--processes", 2)).code == 0
    halfway, _ = checkpoints_in(whole)
    assert distance(whole, shared) < 0.01 * distance(whole, halfway)
    broken.mkdir()
    shutil.copy(halfway, broken)
    assert "Resuming" in cli(*arguments(demos, broken, "--processes", 2)).err
    assert distance(whole, broken) == 0


@pytest.mark.parametrize(
    ("preset", "threads", "count"),
    [
        ("cpu", 1, 1),
        ("cpu", 2, 2),
        ("cpu", 16, 4),
        ("ablations/full", 16, 2),
        ("finetune", 3, 2),
        ("tiny", 2, 1),
    ],
)
def test_by_default_each_core_has_a_process_as_far_as_it_pays(preset, threads, count):
    with using_threads(threads):
        assert process_count(load_config(preset), torch.device("cpu"), None) == count
        assert process_count(load_config(preset), torch.device("cuda"), None) == 1


def test_a_batch_that_cannot_be_shared_is_refused(cli, demos, tmp_path):
    outcome = cli(*arguments(demos, tmp_path / "run", "--processes", 4))
    assert "loss.world_samples is 2, which 4 processes cannot share" in outcome.err
