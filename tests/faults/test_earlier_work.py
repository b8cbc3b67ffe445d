"""What a user has already is neither overwritten nor misread."""

import json
import shutil

import pytest
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from agents import load_agent
from maniegs import InputError
from maniegs.base.files import claimed
from maniegs.training.checkpoint import checkpoints_in
from tests.reporting.test_manigaussian import TABLE

EVAL = ["eval", "expert", "--tasks", "open_drawer", "--episodes", 1]


@pytest.fixture
def checkpoint(tiny_run, tmp_path):
    return tmp_path / shutil.copy(checkpoints_in(tiny_run)[-1], tmp_path)


@pytest.mark.parametrize("name", ["collect", "train", "eval"])
def test_a_second_command_stays_out_of_a_folder(cli, demos, tmp_path, name):
    command = {"train": ["train", "--config", "tiny", "--data", demos], "eval": EVAL}
    with claimed(tmp_path / "out"):
        outcome = cli(*command.get(name, [name]), "--out", "out")
        assert [path.name for path in (tmp_path / "out").iterdir()] == [".lock"]
    assert outcome == (2, "", "error: out: another command is writing to this folder\n")


@pytest.mark.parametrize("name", ["run/episodes.jsonl", "run/run.json", "seed.csv"])
def test_a_report_never_replaces_results(cli, tmp_path, name):
    cli(*EVAL, "--out", "run")
    (tmp_path / "seed.csv").write_text(TABLE)
    before = (tmp_path / name).read_bytes()
    outcome = cli("report", "run", "--format", "csv", "--out", name)
    assert (outcome.code, (tmp_path / name).read_bytes()) == (2, before)
    for _ in range(2):
        assert cli("report", "seed.csv", "--format", "csv", "--out", "report.csv").code == 0


def test_training_keeps_a_config_file_of_the_users_own(cli, demos, tmp_path):
    text = "# my first try\nextends: tiny\ntrain: {steps: 1}\n"
    (tmp_path / "config.yaml").write_text(text)
    assert cli("train", "--config", "config.yaml", "--data", demos, "--out", ".").code == 0
    assert (tmp_path / "config.yaml").read_text() == text
    assert "steps: 1\n" in (tmp_path / "config.resolved.yaml").read_text()


def test_a_flipped_bit_in_a_checkpoint_is_noticed(checkpoint):
    content = bytearray(checkpoint.read_bytes())
    content[-1000] ^= 1
    checkpoint.write_bytes(content)
    with pytest.raises(InputError, match=f"{checkpoint.name}: the checkpoint is damaged"):
        load_agent(checkpoint)


def test_a_checkpoint_of_a_newer_release_is_refused(checkpoint):
    with safe_open(checkpoint, "pt") as file:
        header = file.metadata() | {"format_version": "99"}
    save_file(load_file(checkpoint), newer := checkpoint.with_stem("newer"), header)
    with pytest.raises(InputError, match="format version 99 is newer"):
        load_agent(newer)


def test_results_of_a_newer_release_are_neither_reported_nor_resumed(cli, tmp_path):
    cli(*EVAL, "--out", "run")
    path = tmp_path / "run/run.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format_version": 99}))
    for command in (["report", "run"], [*EVAL, "--out", "run"]):
        assert "run.json: format version 99 is newer" in cli(*command).err
