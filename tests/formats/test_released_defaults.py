"""A run with the last release's default settings, under today's."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from agents.config import load_config
from agents.migration import config_to_resume, config_to_start_from, stored_config
from maniegs.training.checkpoint import read_checkpoint

FOLDER = Path(__file__).parent / "checkpoint-v4"


@pytest.fixture
def released():
    settings = json.loads((FOLDER / "cpu-settings.json").read_text())
    return replace(read_checkpoint(FOLDER / "votes.safetensors"), description={"config": settings})


def test_todays_cpu_preset_would_resume_it(released):
    stored = stored_config(released)
    unpinned = replace(stored, text=replace(stored.text, revision=None))
    assert unpinned == config_to_resume(released, load_config("cpu"))


def test_settings_that_were_asked_for_are_not_taken_for_changed_defaults(released):
    asked = load_config("cpu", ["train.steps=5000", "train.batch_size=8"])
    assert config_to_resume(released, asked).train == asked.train


def test_fine_tuning_keeps_the_quarter_turns_that_shape_its_weights(released):
    assert config_to_start_from(released, load_config("finetune")).policy.quarter_turns
