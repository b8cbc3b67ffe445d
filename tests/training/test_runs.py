"""`train` as users run it."""

import shutil
import subprocess
import sys
import time

import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import run_agent
from agents import load_agent, load_world_model
from agents.config import load_config
from agents.policy import Policy
from maniegs import InputError
from maniegs.training.checkpoint import checkpoints_in, read_checkpoint, write_checkpoint
from tests.support.rlbench_folders import write_rlbench_episode

LOSSES = {f"loss/{name}" for name in ("action", "current_view", "future_view", "semantic")}


def curves(run):
    return set(EventAccumulator(str(run / "tensorboard")).Reload().Tags()["scalars"])


def test_a_killed_run_resumes_to_the_same_weights(cli, demos, tiny_run, tmp_path):
    run = tmp_path / "run"
    arguments = ["train", "--config", "tiny", "--device", "cpu", "--data", demos, "--out", run]
    with subprocess.Popen([sys.executable, run_agent.__file__, *arguments]) as process:
        while not checkpoints_in(run) and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    assert read_checkpoint(run).step < 20

    assert "Resuming" in cli(*arguments).err
    weights = (read_checkpoint(folder).weights for folder in (run, tiny_run))
    torch.testing.assert_close(*weights, atol=0, rtol=0)


def test_a_finished_run_is_never_overwritten(cli, demos, tiny_run, tmp_path):
    run = shutil.copytree(tiny_run, tmp_path / "run")
    before = {path: path.read_bytes() for path in checkpoints_in(run)}
    train = ["train", "--config", "tiny", "--out", run, "--data"]
    assert "already trained" in cli(*train, demos).err
    assert "seed was 0, now 1" in cli(*train, demos, "seed=1").err
    assert "data digest was" in cli(*train, demos / "close_jar").err
    assert {path: path.read_bytes() for path in checkpoints_in(run)} == before


def test_a_longer_trained_world_model_is_never_lost(cli, demos, tiny_run, tmp_path):
    run = shutil.copytree(tiny_run, tmp_path / "run")
    train = ["train", "--config", "tiny", "--out", run, "--data"]
    first = read_checkpoint(run / "world").path.read_bytes()
    other = ["dynamics.steps=12", "scene.table_height=0.3"]
    assert cli(*train, demos / "open_drawer", "--only-world", *other).code == 0
    assert [path.read_bytes() for path in run.glob("world/replaced/*")] == [first]
    assert load_world_model(run).config.scene == load_world_model(tiny_run).config.scene
    assert "Keeping the world model" in cli(*train, demos).err
    assert read_checkpoint(run / "world").step == 12


@pytest.mark.parametrize("command", ["score", "imagine", "eval", "serve", "train"])
def test_an_unfinished_run_is_refused_unless_its_file_is_named(
    cli, demos, tiny_run, tmp_path, command
):
    halfway = shutil.copy(checkpoints_in(tiny_run)[0], tmp_path)
    data, out = ["--data", demos], ["--out", "out"]
    arguments = {
        "score": [tmp_path, *data],
        "imagine": [tmp_path, *data, *out],
        "eval": [tmp_path, *out],
        "serve": [tmp_path],
        "train": ["--config", "tiny", "--init", tmp_path, *data, *out],
    }
    outcome = cli(command, *arguments[command])
    assert (outcome.code, "is not finished, and has reached step 15" in outcome.err) == (2, True)
    with pytest.raises(InputError, match="to resume it"):
        load_agent(tmp_path)
    assert load_agent(halfway).cameras == ["front"]


def test_a_run_can_start_from_anothers_weights_and_fewer_demos(cli, demos, tiny_run, tmp_path):
    train = ["train", "--config", "tiny", "--data", demos, "--out", "run", "data.demos=1"]
    train += ["train.steps=1", "train.learning_rate=0"]
    assert "from 3 episodes" in cli(*train, "--init", tiny_run).err
    ours, theirs = read_checkpoint(tmp_path / "run"), read_checkpoint(tiny_run)
    torch.testing.assert_close(ours.weights, theirs.weights)
    assert set(ours.description["trained_on"]) == set(theirs.description["trained_on"])
    assert "init was" in cli(*train).err


def test_rlbench_folders_train_with_validation_and_curves(cli, tmp_path):
    for split in ("train", "val"):
        write_rlbench_episode(tmp_path / split / "task/all_variations/episodes/episode0")
    outcome = cli("train", "--config", "tiny", "--data", "train", "--val", "val", "train.steps=3")
    assert outcome.code == 0
    assert "step 3: position_within_2cm" in outcome.err
    assert curves(tmp_path / "runs/tiny") >= LOSSES | {"validation/position_within_2cm"}


@pytest.mark.parametrize("preset", ["paper", "gpu"])
def test_the_large_presets_take_real_steps_on_the_cpu(cli, demos, tmp_path, preset):
    settings = [f"text.model={load_config('cpu').text.model}", "loss.future_after=0"]
    settings += ["train.steps=2", "train.warmup_steps=0"]
    # Most CPUs emulate bfloat16, which is slow at the paper's size.
    settings += [f"train.mixed_precision={preset == 'gpu'}"]
    episode = demos / "open_drawer" / "episode_0000.h5"
    assert (
        cli("train", "--config", preset, "--data", episode, "--device", "cpu", *settings).code == 0
    )
    assert curves(tmp_path / "runs" / preset) >= LOSSES

    trained = read_checkpoint(tmp_path / "runs" / preset).weights
    start = Policy.untrained(load_config(preset, settings), torch.device("cpu")).network
    changes = {
        name: (trained[name] - weights).abs().max() for name, weights in start.state_dict().items()
    }
    learned = {name.split(".")[0] for name, change in changes.items() if change > 1e-5}
    assert learned == {name for name, _ in start.named_children()}


def test_with_no_arguments_it_learns_from_twenty_demos_of_each_tabletop_task(cli, monkeypatch):
    calls = []
    steps = (
        "envs.collect.collect",
        "agents.learning.train.train",
        "agents.learning.world.train_world",
    )
    for name in steps:
        monkeypatch.setattr(name, lambda *arguments, **_: calls.append(arguments))
    assert cli("train", "--device", "cpu").code == 0
    (_, tasks, episodes, recorded), (config, data, run, *_), of_world = calls
    assert of_world == (config, data, run)
    assert (len(tasks), episodes, recorded, run.as_posix()) == (10, 20, data, "runs/cpu")
    assert config == load_config("cpu")


def test_a_run_stores_the_commits_of_its_pretrained_models(tiny_run):
    config = read_checkpoint(tiny_run).description["config"]
    assert len(config["text"]["revision"]) == len(config["world"]["semantic_revision"]) == 40


def test_equal_weights_give_equal_files(tmp_path):
    def written():
        return write_checkpoint(tmp_path, 1, {"name": "é"}, {"a": torch.ones(3)}, {}).read_bytes()

    assert len({written() for _ in range(8)}) == 1
    assert read_checkpoint(tmp_path).description == {"name": "é"}
