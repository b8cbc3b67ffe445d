import re
from pathlib import Path

import pytest

import configs
from agents.config import load_config
from maniegs import InputError

BARE = ["method", "robots/panda", "sizes/small"]


def test_the_paper_preset_is_appendix_h():
    paper = load_config("paper")
    train = paper.train
    assert (train.steps, train.batch_size, train.learning_rate) == (100_000, 1, 5e-4)
    assert (train.optimizer, train.schedule, paper.policy.head) == ("lamb", "cosine", "discrete")
    assert paper.scene.gaussians == 16_384
    assert "clip" in paper.text.model


def test_overrides_beat_a_file_which_beats_its_preset(tmp_path):
    path = tmp_path / "mine.yaml"
    text = "extends: tiny\r\nseed: 3\r\ntrain: {steps: 7, learning_rate: 5e-4}\r\n"
    path.write_bytes(text.encode("utf-8-sig"))
    config = load_config(str(path), ["train.steps=9"])
    assert (config.seed, config.train.steps, config.train.learning_rate) == (3, 9, 5e-4)
    assert config.encoder == load_config("tiny").encoder


def test_a_list_of_layers_applies_each_once_and_in_order(tmp_path):
    (tmp_path / "arm.yaml").write_text("scene: {arm: []}")
    (tmp_path / "mine.yaml").write_text(f"extends: [{', '.join(BARE)}, sizes/tiny, arm.yaml]")
    config = load_config(str(tmp_path / "mine.yaml"))
    assert (config.scene.arm, config.encoder) == ([], load_config("tiny").encoder)
    assert not config.policy.quarter_turns


def test_one_key_switches_each_assumption_off(tmp_path):
    def of(*layers, overrides=()):
        (tmp_path / "mine.yaml").write_text(f"extends: [{', '.join([*BARE, *layers])}]")
        return load_config(str(tmp_path / "mine.yaml"), overrides)

    paths = set(Path(configs.__file__).parent.glob("assumptions/*.yaml"))
    for path in paths:
        (switch,) = re.findall(r"To switch it off: (\S+=\w+)", path.read_text())
        assert of(f"assumptions/{path.stem}") != of()
        # These two act only on colour words, as a test of the batches shows.
        idle = ["augment.recolour=0", "augment.repaint=0"]
        assert of(f"assumptions/{path.stem}", overrides=[switch, *idle]) == of()
    everything = [f"assumptions/{path.stem}" for path in paths]
    assert of(*everything) == load_config("cpu", ["policy.quarter_turns=true"])


def test_other_letter_case_and_exponents_mean_the_same(tmp_path):
    (tmp_path / "mine.yaml").write_text("Extends: Tiny\nTRAIN: {Steps: 1e4, Optimizer: AdamW}")
    config = load_config(str(tmp_path / "mine.yaml"), ["Policy.Head=Discrete"])
    plain = ["train.steps=10000", "train.optimizer=adamw", "policy.head=discrete"]
    assert config == load_config("tiny", plain)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("train: {step: 3}", "Did you mean 'train.steps'"),
        ("train: {steps: many}", "train.steps"),
        ("train: {steps: -1}", "train.steps must be at least 0"),
        ("train: {steps: 2.5}", "train.steps"),
        (
            "train:\n  learning_rate: 0,003",
            "train.learning_rate should be a valid number, not '0,003'",
        ),
        ("seed: 1\nSeed: 2", "the key seed comes twice"),
        ("train: 3", "train is a section"),
        ("train: [", "cannot read the config"),
        ("train:\n\tsteps: 3", "line 2, column 1: found character"),
        ("seed: 1\nseed: 2", "line 2, column 1: the key seed comes twice"),
        ("- 1", "must be a mapping"),
        ("extends: mine.yaml", "extends itself"),
        ("scene: {workspace_low: [9, 9, 9]}", "low below high"),
    ],
)
def test_a_wrong_file_is_named_with_its_fault(tmp_path, text, message):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(InputError, match=rf"mine\.yaml: .*{message}"):
        load_config(str(tmp_path / "mine.yaml"))


@pytest.mark.parametrize(
    "text", ["extends: demo\nscene: {cameras: [top]}", "extends: [demo, robot.yaml]"]
)
def test_a_robots_file_can_extend_another_preset(tmp_path, text):
    (tmp_path / "robot.yaml").write_text("extends: cpu\nscene: {cameras: [top]}")
    (tmp_path / "mine.yaml").write_text(text)
    mine = load_config(str(tmp_path / "mine.yaml"))
    assert mine == load_config("demo", ["scene.cameras=[top]"])
    assert mine.train.batch_size != load_config("cpu").train.batch_size


def test_finetune_is_a_name_for_cpu():
    assert load_config("finetune") == load_config("cpu")
