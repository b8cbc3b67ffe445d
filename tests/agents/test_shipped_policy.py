"""The shipped policies. One acts here in recorded scenes that it has not trained on."""

import numpy as np
import pytest
import torch

from agents import load_agent
from agents.checkpoint import read_policies
from agents.config import load_config
from agents.learning.earlier import take_weights
from agents.policy import Policy
from maniegs.data.dataset import read_dataset
from maniegs.training.checkpoint import read_checkpoint
from tests.support.shipped import SHIPPED


@pytest.fixture(scope="module")
def agent():
    return load_agent(SHIPPED, "cpu")


def first_target(agent, episode, instruction):
    agent.reset()
    return agent.act(episode.observation(0, ["front"]) | {"instruction": instruction})[:3]


@pytest.mark.parametrize(
    ("name", "request_taught"),
    [("rlbench-cpu", "open the top drawer"), ("rlbench-15", "put the moon in the shape sorter")],
)
def test_it_is_finished_and_small(name, request_taught):
    checkpoint = read_checkpoint(folder := SHIPPED.with_name(name))
    assert checkpoint.finished
    assert sum(path.stat().st_size for path in folder.rglob("*")) < 8e6
    templates = read_policies(checkpoint, torch.device("cpu"))[0].templates
    assert any(request_taught in each.requests for each in templates)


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
    shipped = read_checkpoint(SHIPPED)
    network = Policy.untrained(load_config("finetune"), torch.device("cpu")).network
    take_weights(network, shipped)
    own = network.state_dict()
    torch.testing.assert_close(own, {name: shipped.weights[name] for name in own}, rtol=0, atol=0)
    assert sum(v.numel() for k, v in shipped.weights.items() if k not in own) == 97_438
