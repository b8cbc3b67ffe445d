"""The shipped policies. One acts here in recorded scenes that it has not trained on."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from agents import load_agent
from agents.config import load_config
from agents.migration import (
    config_to_resume,
    config_to_start_from,
    stored_config,
    with_current_names,
)
from agents.policy import Policy
from maniegs.data.dataset import read_dataset
from maniegs.training.checkpoint import read_checkpoint

SHIPPED = Path(__file__).parents[2] / "checkpoints/rlbench-cpu"


@pytest.fixture(scope="module")
def agent():
    return load_agent(SHIPPED, "cpu")


def first_target(agent, episode, instruction):
    agent.reset()
    return agent.act(episode.observation(0, ["front"]) | {"instruction": instruction})[:3]


def test_it_is_small_and_todays_cpu_preset_would_resume_it():
    checkpoint, preset = read_checkpoint(SHIPPED), load_config("cpu")
    stored = stored_config(checkpoint)
    unpinned = replace(stored, text=replace(stored.text, revision=None))
    assert unpinned == config_to_resume(checkpoint, preset)
    assert checkpoint.step == stored.train.steps
    assert checkpoint.path.stat().st_size < 8e6


def test_the_policy_for_15_tasks_is_small_and_made_by_the_cpu_preset():
    checkpoint = read_checkpoint(SHIPPED.with_name("rlbench-15"))
    stored = stored_config(checkpoint)
    asked = ["scene.cameras=[front,left_shoulder,right_shoulder,wrist]", "train.steps=8000"]
    decided = ["scene.rlbench_depth=true", "augment.mess_copies=1"]
    preset = load_config("cpu", [*asked, *decided, "dynamics.steps=0"])
    assert replace(stored, text=replace(stored.text, revision=None)) == preset
    assert checkpoint.path.stat().st_size < 8e6
    templates = Policy.from_checkpoint(checkpoint, torch.device("cpu")).templates
    assert any("put the moon in the shape sorter" in each.requests for each in templates)


def test_it_heads_for_whichever_button_is_named(agent, recordings):
    episodes = read_dataset(recordings / "val/push_buttons")
    for episode in [episode for episode in episodes if len(episode.keyframes) == 6][:3]:
        orders = episode.instructions[0].split(", then ")
        for order, hover in zip(orders, episode.keyframes[::2], strict=True):
            assert (
                np.linalg.norm(first_target(agent, episode, order) - episode.action(hover)[:3])
                < 0.02
            )


def test_it_heads_for_whichever_drawer_is_named(agent, recordings):
    episode = read_dataset(recordings / "val/open_drawer")[0]
    levels = ("bottom", "middle", "top")
    heights = [first_target(agent, episode, f"open the {level} drawer")[2] for level in levels]
    np.testing.assert_allclose(np.diff(heights), 0.12, atol=0.03)


def test_its_weights_fit_the_finetune_preset():
    shipped = with_current_names(read_checkpoint(SHIPPED))
    config = config_to_start_from(shipped, load_config("finetune"))
    network = Policy.untrained(config, torch.device("cpu")).network
    shipped.load_into(network)
    torch.testing.assert_close(network.state_dict(), shipped.weights, rtol=0, atol=0)


def test_settings_that_were_asked_for_are_not_taken_for_changed_defaults():
    asked = load_config("cpu", ["train.steps=5000", "train.batch_size=8"])
    assert config_to_resume(read_checkpoint(SHIPPED), asked).train == asked.train
